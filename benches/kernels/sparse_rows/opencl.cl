kernel void sparse_rows(int rows, global const int* restrict starts, global const int* restrict columns,
                        global const float* restrict values, global const float* restrict x,
                        global float* restrict y) {
    size_t row = get_global_id(0);
    float sum = 0.0f;
    for (int entry = starts[row], end = starts[row + 1]; entry < end; entry++) sum += values[entry] * x[columns[entry]];
    y[row] = sum;
}
