#include "harness/output.hpp"

#include <fnmatch.h>

#include <iostream>

Options options;

bool wanted(const std::string &name)
{
    return fnmatch(options.pattern.c_str(), name.c_str(), 0) == 0;
}

void throw_if(const GError *error)
{
    if (error)
        throw std::runtime_error(error->message);
}

Record::Record(const std::string &kind) : json(R"({"kind":")" + kind + '"')
{
}

Record &Record::add(const std::string &key, const std::string &value)
{
    json += ",\"" + key + "\":\"";
    for (const char c : value) {
        if (c == '"' || c == '\\')
            json += '\\';
        json += g_ascii_iscntrl(c) ? ' ' : c;
    }
    json += '"';
    return *this;
}

Record &Record::add(const std::string &key, double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    json += ",\"" + key + "\":" + g_ascii_dtostr(text, sizeof text, value);
    return *this;
}

Record &Record::add(const std::string &key, const std::vector<Record> &values)
{
    json += ",\"" + key + "\":[";
    for (const Record &value : values)
        json += (&value == values.data() ? "" : ",") + value.json + '}';
    json += ']';
    return *this;
}

void Record::print() const
{
    std::cout << json << '}' << std::endl;
}

void report_figure(const std::string &name, double value, const char *unit, Limit limit)
{
    Record("figure")
        .add("name", name)
        .add("value", value)
        .add("unit", unit)
        .add("relation", limit.relation)
        .add("bound", limit.bound)
        .add("target", limit.target)
        .print();
}

void report_failure(const std::string &name, const std::string &reason)
{
    Record("failure").add("name", name).add("reason", reason).print();
}
