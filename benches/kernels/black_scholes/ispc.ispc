#include "../support/part.isph"

struct Arguments {
    int n;
    float rate, volatility;
    const float *spot, *strike, *years;
    float *call, *put;
};

static inline float normal_cdf(float x) {
    float t = 1.0f / (1.0f + 0.2316419f * abs(x));
    float series = t * ((((1.3302745f * t - 1.8212559f) * t + 1.7814779f) * t - 0.35656378f) * t + 0.31938153f);
    float tail = 0.3989423f * exp(-0.5f * x * x) * series;
    return x > 0.0f ? 1.0f - tail : tail;
}

RUN {
    const uniform Arguments k = given;
    uniform Span span = share(k.n, 64, part, parts);
    uniform float drift = k.rate + 0.5f * k.volatility * k.volatility;
    foreach (i = span.first ... span.end) {
        float spot = k.spot[i], strike = k.strike[i], years = k.years[i];
        float spread = k.volatility * sqrt(years);
        float d1 = (log(spot / strike) + drift * years) / spread;
        float n1 = normal_cdf(d1), n2 = normal_cdf(d1 - spread);
        float discounted = strike * exp(-k.rate * years);
        k.call[i] = spot * n1 - discounted * n2;
        k.put[i] = discounted * (1.0f - n2) - spot * (1.0f - n1);
    }
}
