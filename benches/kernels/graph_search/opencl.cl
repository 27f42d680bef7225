kernel void graph_search(int count, uint level, global const int* restrict frontier, global const int* restrict starts,
                         global const int* restrict edges, global uint* restrict levels,
                         global uint* restrict is_next) {
    int vertex = frontier[get_global_id(0)];
    for (int edge = starts[vertex], end = starts[vertex + 1]; edge < end; edge++) {
        int neighbour = edges[edge];
        if (atomic_min(&levels[neighbour], level) > level) is_next[neighbour] = 1;
    }
}
