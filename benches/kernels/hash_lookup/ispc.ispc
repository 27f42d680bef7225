#include "../support/part.isph"

#define NONE 0xffffffff

struct Arguments {
    int n, capacity;
    const uint32 *table, *keys;
    uint32 *answers;
};

RUN {
    const uniform Arguments k = given;
    uniform Span span = share(k.n, 64, part, parts);
    uniform int mask = k.capacity - 1;
    foreach (i = span.first ... span.end) {
        uint32 wanted = k.keys[i];
        uint32 mixed = (wanted ^ (wanted >> 16)) * 0x9e3779b1;
        int place = (mixed ^ (mixed >> 15)) & mask;
        uint32 key = k.table[2 * place];
        while (key != wanted && key != NONE) {
            place = (place + 1) & mask;
            key = k.table[2 * place];
        }
        k.answers[i] = key == wanted ? k.table[2 * place + 1] : NONE;
    }
}
