#include "harness/floor.hpp"

namespace
{

volatile uint8_t sink;

// These two loops are vectorised by the compiler, for the host.
void read_bytes(const uint8_t *from, size_t size)
{
    constexpr size_t block = 256;
    uint8_t bits[block] = {};
    for (size_t start = 0; start + block <= size; start += block) {
#pragma GCC unroll 256
        for (size_t i = 0; i < block; i++)
            bits[i] |= from[start + i];
    }
    uint8_t all = 0;
    for (const uint8_t byte : bits)
        all |= byte;
    sink = all;
}

void merge_bytes(uint8_t *__restrict to, const uint8_t *first, const uint8_t *second, size_t size)
{
    for (size_t i = 0; i < size; i++)
        to[i] = first[i] | second[i];
}

void move_bytes(const Slot &slot, double reads, size_t to_write)
{
    const Frame &first = slot.inputs[0];
    uint8_t *output = slot.output.bytes();
    if (slot.inputs.size() == 2 && to_write == first.size) {
        merge_bytes(output, first.bytes(), slot.inputs[1].bytes(), to_write);
        return;
    }
    for (size_t i = 1; i < slot.inputs.size(); i++)
        read_bytes(slot.inputs[i].bytes(), slot.inputs[i].size);
    auto to_read = size_t(reads * double(first.size));
    for (; to_read > first.size; to_read -= first.size)
        read_bytes(first.bytes(), first.size);

    const size_t shared = std::min(to_read, to_write);
    memcpy(output, first.bytes(), shared);
    read_bytes(first.bytes() + shared, to_read - shared);
    memset(output + shared, 0, to_write - shared);
}

} // namespace

Contender floor_contender(double reads, bool writes)
{
    return {"floor", Role::floor,
            [=](Slot &slot) { move_bytes(slot, reads, writes ? slot.output.size : 0); }};
}
