typedef struct {
    float rate, volatility;
} Market;

static inline float normal_cdf(float x) {
    float t = 1.0f / (1.0f + 0.2316419f * fabs(x));
    float series = t * ((((1.3302745f * t - 1.8212559f) * t + 1.7814779f) * t - 0.35656378f) * t + 0.31938153f);
    float tail = 0.3989423f * exp(-0.5f * x * x) * series;
    return x > 0.0f ? 1.0f - tail : tail;
}

kernel void black_scholes(int n, Market market, global const float* restrict spot, global const float* restrict strike,
                          global const float* restrict years, global float* restrict call,
                          global float* restrict put) {
    size_t i = get_global_id(0);
    float s = spot[i], k = strike[i], t = years[i];
    float spread = market.volatility * sqrt(t);
    float drift = market.rate + 0.5f * market.volatility * market.volatility;
    float d1 = (log(s / k) + drift * t) / spread;
    float n1 = normal_cdf(d1), n2 = normal_cdf(d1 - spread);
    float discounted = k * exp(-market.rate * t);
    call[i] = s * n1 - discounted * n2;
    put[i] = discounted * (1.0f - n2) - s * (1.0f - n1);
}
