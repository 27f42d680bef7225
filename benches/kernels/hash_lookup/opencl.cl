#define NONE 0xffffffffu

kernel void hash_lookup(int n, int capacity, global const uint2* restrict table, global const uint* restrict keys,
                        global uint* restrict answers) {
    uint wanted = keys[get_global_id(0)], mixed = (wanted ^ (wanted >> 16)) * 0x9e3779b1u, mask = capacity - 1;
    uint place = (mixed ^ (mixed >> 15)) & mask;
    while (table[place].x != wanted && table[place].x != NONE) place = (place + 1) & mask;
    answers[get_global_id(0)] = table[place].x == wanted ? table[place].y : NONE;
}
