#include "harness/timing.hpp"

#include "harness/output.hpp"

#include <algorithm>
#include <chrono>

namespace
{

constexpr int min_rounds = 3;
constexpr double shortest_sample = 20; // microseconds: long enough to hide the clock's own cost
constexpr double longest_turn = 4000;
constexpr double short_call = 1000;
constexpr double needs_no_warming = 20000; // so long a call outruns the caches anyway

} // namespace

double time_once(const Action &action)
{
    const auto start = std::chrono::steady_clock::now();
    action();
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
        .count();
}

double median(std::vector<double> values)
{
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}

std::vector<double> race(const std::vector<Action> &actions, double seconds)
{
    const double budget = seconds * options.effort * 1e6;
    const double turn = std::min(longest_turn, budget / double(actions.size() * min_rounds * 2));
    std::vector<std::vector<double>> samples(actions.size());

    const auto take_turn = [&](const Action &action, std::vector<double> &times) {
        // The first calls bring back the memory that the others pushed out of the caches.
        const double last = times.empty() ? longest_turn : times.back();
        for (int left = last > needs_no_warming ? 0 : last > short_call ? 1 : 3; left > 0; left--)
            action();
        for (double used = 0; used < turn;) {
            const int calls = times.empty() ? 1 : int(shortest_sample / times.back()) + 1;
            const double elapsed = time_once([&] {
                for (int call = 0; call < calls; call++)
                    action();
            });
            times.push_back(elapsed / calls);
            used += elapsed;
        }
    };
    double spent = 0;
    for (int round = 0; round < min_rounds || spent < budget; round++) {
        for (size_t i = 0; i < actions.size(); i++)
            spent += time_once([&] { take_turn(actions[i], samples[i]); });
    }

    std::vector<double> medians(actions.size());
    std::transform(samples.begin(), samples.end(), medians.begin(), median);
    return medians;
}
