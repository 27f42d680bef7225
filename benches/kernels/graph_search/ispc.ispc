#include "../support/part.isph"

struct Arguments {
    int count;
    unsigned int level;
    const int *frontier, *starts, *edges;
    unsigned int *levels, *is_next;
};

RUN {
    const uniform Arguments k = given;
    uniform Span span = share(k.count, 64, part, parts);
    foreach (i = span.first ... span.end) {
        int vertex = k.frontier[i];
        for (int edge = k.starts[vertex], end = k.starts[vertex + 1]; edge < end; edge++) {
            int neighbour = k.edges[edge];
            if (atomic_min_global(&k.levels[neighbour], (varying unsigned int)k.level) > k.level) k.is_next[neighbour] = 1;
        }
    }
}
