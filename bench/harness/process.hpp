// What this process is using.
#pragma once

int count_threads();
double cpu_seconds();
double peak_megabytes();
