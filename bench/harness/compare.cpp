#include "harness/compare.hpp"

#include "harness/element.hpp"
#include "harness/floor.hpp"
#include "harness/library.hpp"
#include "harness/output.hpp"
#include "harness/timing.hpp"

#include <fnmatch.h>

namespace
{

constexpr size_t cold_bytes = 256 << 20;
const char *const role_names[] = {"jitcv", "library", "halide", "floor", "yardstick"};

bool excluded(const std::string &contender)
{
    return fnmatch(options.only.c_str(), contender.c_str(), FNM_EXTMATCH | FNM_CASEFOLD) != 0;
}

size_t count_bytes(const Slot &slot)
{
    return slot.inputs.size() * slot.inputs[0].size + slot.output.size;
}

void run_for_check(const Contender &contender, Slot &slot)
{
    // What the last contender left must not pass for this one's result.
    memset(slot.output.bytes(), 0x5A, slot.output.size);
    slot.measures.clear();
    (contender.run_for_check ? contender.run_for_check : contender.run)(slot);
}

void check(const Contender &contender, Slot &slot, const Slot &expected, Tolerance tolerance)
{
    run_for_check(contender, slot);
    std::string fault = describe_difference(slot.output, expected.output, tolerance);
    if (!std::equal(slot.measures.begin(), slot.measures.end(), expected.measures.begin(),
                    expected.measures.end(),
                    [&](double a, double b) { return tolerance.allows(a, b); }))
        fault = "the measures differ";
    if (!fault.empty())
        throw std::runtime_error(contender.name + " is wrong: " + fault);
}

// Eight levels, since some peers dither. Float results of approximate peers span 0..1.
Tolerance loose_tolerance(const Frame &output)
{
    return {output.layout.type == JITCV_F32 ? 8.0 / 255 : 8.0};
}

void check_all(const Workload &workload, const std::vector<Contender> &contenders,
               const Contender &library, Slot &slot)
{
    const Contender reference =
        workload.reference ? Contender{"reference", Role::library, workload.reference} : library;
    for (const bool smooth : {false, true}) {
        std::optional<Slot> expected;
        for (const Contender &contender : contenders) {
            if (contender.approximate != smooth || contender.role == Role::floor ||
                contender.role == Role::yardstick)
                continue;
            if (!expected) {
                if (smooth)
                    slot.inputs[0].fill_smoothly();
                expected = Slot{slot.inputs, Frame(slot.output.shape)};
                run_for_check(reference, *expected);
            }
            check(contender, slot, *expected,
                  smooth ? loose_tolerance(slot.output) : workload.tolerance);
        }
        if (smooth && expected)
            slot.inputs[0].fill_with_noise(cv::theRNG());
    }
}

std::vector<double> time_all(const std::vector<Contender> &contenders, std::vector<Slot> &ring,
                             double seconds)
{
    size_t next = 0;
    std::vector<Action> actions;
    for (const Contender &contender : contenders) {
        actions.emplace_back([&] { contender.run(ring[next++ % ring.size()]); });
        // Pools grow, and pages are first touched, on the first lap.
        for (size_t i = 0; ring.size() > 1 && i < ring.size(); i++)
            actions.back()();
    }
    return race(actions, seconds);
}

void report(const std::string &name, const Workload &workload, const Conditions &conditions,
            const std::vector<Contender> &contenders, const std::vector<double> &times)
{
    std::vector<Record> results;
    for (size_t i = 0; i < contenders.size(); i++) {
        results.push_back(Record("time")
                              .add("name", contenders[i].name)
                              .add("role", role_names[int(contenders[i].role)])
                              .add("microseconds", times[i])
                              .add("compile_ms", contenders[i].compile_ms));
    }
    std::vector<Record> goals;
    for (const Goal &goal : workload.goals) {
        goals.push_back(Record("goal")
                            .add("rival", goal.rival)
                            .add("factor", goal.factor)
                            .add("target", goal.target));
    }
    const std::vector<Shape> &inputs = workload.job.inputs;
    Record("row")
        .add("name", name)
        .add("chain", workload.job.chain)
        .add("input", (inputs.size() > 1 ? "2 x " : "") + inputs[0].name())
        .add("pixels", double(inputs[0].width) * inputs[0].height)
        .add("twice_best", conditions.twice_best)
        .add("times", results)
        .add("goals", goals)
        .print();
}

void measure(const std::string &name, const Workload &workload, const Conditions &conditions)
{
    const Job &job = workload.job;
    std::vector<Slot> ring = {{make_inputs(job), Frame(output_shape(job))}};
    const auto library = std::make_shared<Library>(job, ring[0].output.shape);

    std::vector<Contender> contenders = {library_contender(library),
                                         floor_contender(workload.reads, !library->passthrough())};
    if (!excluded("element"))
        contenders.push_back(element_contender(job, ring[0]));
    if (workload.peers) {
        for (const Contender &peer : workload.peers(ring[0]))
            contenders.push_back(peer);
    }
    if (workload.halide && conditions.with_halide && !excluded("Halide"))
        contenders.push_back(workload.halide(ring[0]));
    contenders.erase(std::remove_if(contenders.begin(), contenders.end(),
                                    [&](const Contender &c) { return excluded(c.name); }),
                     contenders.end());
    if (contenders.empty())
        return;

    check_all(workload, contenders, library_contender(library), ring[0]);
    while (conditions.cold && ring.size() * count_bytes(ring[0]) < cold_bytes)
        ring.push_back({make_inputs(job), Frame(ring[0].output.shape)});
    report(name, workload, conditions, contenders, time_all(contenders, ring, conditions.seconds));
}

} // namespace

cv::Mat Slot::in(int plane) const
{
    return inputs[0].plane(plane);
}

cv::Mat Slot::out(int plane) const
{
    return output.plane(plane);
}

Contender approximate(Contender contender)
{
    contender.approximate = true;
    return contender;
}

Contender yardstick(Contender contender)
{
    contender.role = Role::yardstick;
    return contender;
}

std::vector<Frame> make_inputs(const Job &job)
{
    std::vector<Frame> inputs(job.inputs.begin(), job.inputs.end());
    for (const Frame &input : inputs)
        input.fill_with_noise(cv::theRNG());
    return inputs;
}

void compare(const std::string &name, const Workload &workload, const Conditions &conditions)
{
    if (!wanted(name))
        return;
    try {
        measure(name, workload, conditions);
    } catch (const std::exception &error) {
        report_failure(name, workload.job.chain + " on " + workload.job.inputs[0].name() + ": " +
                                 error.what());
    }
}

Prepared prepare_element(const Job &job)
{
    const auto slot = std::make_shared<Slot>(Slot{make_inputs(job), Frame(output_shape(job))});
    const Contender library = library_contender(std::make_shared<Library>(job, slot->output.shape));
    const Contender contender = excluded("element") ? library : element_contender(job, *slot);
    check_all({job}, {contender}, library, *slot);
    return {[contender, slot] { contender.run(*slot); }, double(count_bytes(*slot))};
}
