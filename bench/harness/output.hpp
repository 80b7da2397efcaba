// What to measure, and where results go: one JSON object on each line, for bench/report to read.
#pragma once

#include <glib.h>

#include <string>
#include <vector>

struct Options {
    std::string section;
    std::string pattern = "*"; // a glob for the names of rows
    std::string only = "*";    // a glob for the names of contenders
    double effort = 1;         // scales the time spent on each row
    unsigned seed = 1;
    bool full = false; // the sweep takes every size, and both constants and parameters
    std::vector<std::string> arguments;
};

extern Options options;

bool wanted(const std::string &name);

// Throws the error's message if there is an error.
void throw_if(const GError *error);

class Record
{
  public:
    explicit Record(const std::string &kind);
    Record &add(const std::string &key, const std::string &value);
    Record &add(const std::string &key, double value);
    Record &add(const std::string &key, const std::vector<Record> &values);
    void print() const;

  private:
    std::string json;
};

struct Limit {
    const char *relation = ""; // "<=" or ">=", or nothing for a figure with no limit
    double bound = 0;
    int target = 0; // the numbered target that this is part of, if any
};

void report_figure(const std::string &name, double value, const char *unit, Limit limit = {});
void report_failure(const std::string &name, const std::string &reason);
