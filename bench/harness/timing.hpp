#pragma once

#include <functional>
#include <vector>

using Action = std::function<void()>;

// The microseconds that one call takes.
double time_once(const Action &action);

double median(std::vector<double> values);

// The median microseconds of each action, over about `seconds` in all. The actions take short
// turns, so that a busy spell of the machine falls on them all alike.
std::vector<double> race(const std::vector<Action> &actions, double seconds);
