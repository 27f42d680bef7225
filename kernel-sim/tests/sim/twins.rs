//! The benchmarks' CUDA C++ twins, compiled by nvcc, against host arithmetic at awkward sizes.

use crate::support::{Random, Rig, arguments, line, nvcc};
use kernel_sim::Shape;

macro_rules! twins {
    ($($name:ident),*) => {
        mod matches_the_host {
            $(#[test]
            fn $name() {
                super::with_twin(stringify!($name), super::$name);
            })*
        }
    };
}

twins!(
    black_scholes,
    column_advection,
    column_thomas,
    fused_broadcast,
    heat_2d,
    histogram,
    mandelbrot,
    matmul_naive,
    matmul_tiled,
    nbody,
    reduce_sum,
    saxpy,
    softmax_rows,
    spectral_laplacian,
    transpose
);

/// nvcc has one front end for older GPUs and another from sm_100 on.
fn with_twin(name: &str, test: fn(&mut Rig, &mut Random)) {
    for arch in ["-arch=sm_75", "-arch=sm_120"] {
        let file = format!("../benches/kernels/{name}/twin.cu");
        if let Some(ptx) = nvcc(&file, &["-O3", "-lineinfo", arch]) {
            test(
                &mut Rig::new(&ptx, name).unwrap_or_else(|error| panic!("{error}")),
                &mut Random(1),
            );
        }
    }
}

/// Random inputs on the device, and the same numbers on the host.
fn input(rig: &mut Rig, random: &mut Random, count: usize, low: f32, high: f32) -> (u64, Vec<f64>) {
    let values = random.floats(count, low, high);
    (
        rig.upload(&values),
        values.into_iter().map(f64::from).collect(),
    )
}

fn output(rig: &mut Rig, count: usize) -> u64 {
    rig.upload(&vec![f32::NAN; count])
}

fn cover(threads: usize) -> Shape {
    line(threads.div_ceil(256) as u32, 256)
}

fn tiles(width: usize, height: usize, tile: [usize; 2], block: [u32; 3]) -> Shape {
    Shape::new(
        [
            width.div_ceil(tile[0]) as u32,
            height.div_ceil(tile[1]) as u32,
            1,
        ],
        block,
    )
}

/// Allows a few single-precision roundings of the largest expected value.
#[track_caller]
fn check(rig: &Rig, address: u64, want: impl IntoIterator<Item = f64>) {
    let want: Vec<f64> = want.into_iter().collect();
    let limit = 2e-6 * want.iter().fold(0.0, |most, value| value.abs().max(most));
    for (i, (got, want)) in rig
        .read::<f32>(address, want.len())
        .into_iter()
        .zip(want)
        .enumerate()
    {
        assert!(
            (f64::from(got) - want).abs() <= limit,
            "element {i}: got {got}, want {want}"
        );
    }
}

fn black_scholes(rig: &mut Rig, random: &mut Random) {
    let n = 1003;
    let (spot, s) = input(rig, random, n, 5.0, 30.0);
    let (strike, k) = input(rig, random, n, 1.0, 100.0);
    let (years, t) = input(rig, random, n, 0.25, 10.0);
    let (call, put, market) = (output(rig, n), output(rig, n), [0.02f32, 0.3]);
    rig.launch(
        cover(n),
        arguments![n as i32, market, spot, strike, years, call, put],
    );

    let [rate, volatility] = market.map(f64::from);
    let cdf = |x: f64| {
        let t = 1.0 / (1.0 + 0.2316419 * x.abs());
        let terms = [1.3302745, -1.8212559, 1.7814779, -0.35656378, 0.31938153];
        let tail =
            0.3989423 * (-0.5 * x * x).exp() * terms.iter().fold(0.0, |sum, term| (sum + term) * t);
        if x > 0.0 { 1.0 - tail } else { tail }
    };
    let discounted = |i: usize| k[i] * (-rate * t[i]).exp();
    let price = |i: usize| {
        let spread = volatility * t[i].sqrt();
        let d1 = ((s[i] / k[i]).ln() + (rate + 0.5 * volatility * volatility) * t[i]) / spread;
        s[i] * cdf(d1) - discounted(i) * cdf(d1 - spread)
    };
    check(rig, call, (0..n).map(price));
    check(rig, put, (0..n).map(|i| price(i) - s[i] + discounted(i)));
}

fn column_advection(rig: &mut Rig, random: &mut Random) {
    let (columns, n) = (11, 11 * 63);
    let (field, x) = input(rig, random, n, -1.0, 1.0);
    let (wind, w) = input(rig, random, columns * 64, -1.0, 1.0);
    let (faces, face) = input(rig, random, columns * 64, 1.0, 2.0);
    let (cells, cell) = input(rig, random, n, 1.0, 2.0);
    let y = output(rig, n);
    rig.launch(cover(n), arguments![n as i32, field, wind, faces, cells, y]);

    let flux = |c: usize, f: usize| {
        let wind = w[c * 64 + f];
        let stencil = match f {
            0 | 63 => return 0.0,
            _ if f == 62 || f > 1 && wind > 0.0 => [f - 2, f - 1, f],
            _ => [f + 1, f, f - 1],
        };
        let [far, near, downwind] = stencil.map(|level| x[c * 63 + level]);
        face[c * 64 + f] * wind * (-2.0 * far + 10.0 * near + 4.0 * downwind) / 12.0
    };
    check(
        rig,
        y,
        (0..n).map(|i| (flux(i / 63, i % 63 + 1) - flux(i / 63, i % 63)) / cell[i]),
    );
}

fn column_thomas(rig: &mut Rig, random: &mut Random) {
    let (columns, levels, n) = (37, 63, 37 * 63);
    let (lower, l) = input(rig, random, n, -1.0, 1.0);
    let (diagonal, d) = input(rig, random, n, 3.0, 4.0);
    let (upper, u) = input(rig, random, n, -1.0, 1.0);
    let solution: Vec<f64> = random
        .floats(n, -1.0, 1.0)
        .into_iter()
        .map(f64::from)
        .collect();
    let at = |i: usize| solution.get(i).copied().unwrap_or(0.0);
    let row = |i: usize| l[i] * at(i.wrapping_sub(columns)) + d[i] * at(i) + u[i] * at(i + columns);
    let x = rig.upload(&(0..n).map(|i| row(i) as f32).collect::<Vec<_>>());
    let ratio = output(rig, n);
    rig.launch(
        cover(columns),
        arguments![columns as i32, levels, lower, diagonal, upper, ratio, x],
    );
    check(rig, x, solution);
}

fn fused_broadcast(rig: &mut Rig, random: &mut Random) {
    let n = 63 * 17;
    let (density, rho) = input(rig, random, n, 0.5, 1.2);
    let (energy, rho_e) = input(rig, random, n, 2e5, 3e5);
    let (east, u) = input(rig, random, n, -30.0, 30.0);
    let (north, v) = input(rig, random, n, -30.0, 30.0);
    let pressure = output(rig, n);
    rig.launch(
        cover(n),
        arguments![n as i32, 100.0f32, density, energy, east, north, pressure],
    );
    let internal = |i: usize| {
        rho_e[i] / rho[i] - 0.5 * (u[i] * u[i] + v[i] * v[i]) - 981.0 * ((i % 63) as f64 + 0.5)
    };
    check(
        rig,
        pressure,
        (0..n).map(|i| rho[i] * 287.0 / 717.5 * internal(i)),
    );
}

fn heat_2d(rig: &mut Rig, random: &mut Random) {
    let (width, height) = (45, 19);
    let (now, u) = input(rig, random, width * height, 0.0, 1.0);
    let next = output(rig, u.len());
    rig.launch(
        tiles(width, height, [32, 8], [32, 8, 1]),
        arguments![width as i32, height as i32, 0.125f32, now, next],
    );
    let is_inside =
        |i| (1..width - 1).contains(&(i % width)) && (1..height - 1).contains(&(i / width));
    let laplacian = |i: usize| u[i - 1] + u[i + 1] + u[i - width] + u[i + width] - 4.0 * u[i];
    check(
        rig,
        next,
        (0..u.len()).map(|i| {
            u[i] + if is_inside(i) {
                0.125 * laplacian(i)
            } else {
                0.0
            }
        }),
    );
}

fn histogram(rig: &mut Rig, random: &mut Random) {
    let words: Vec<u32> = (0..5003).map(|_| random.bits() as u32).collect();
    let (input, counts) = (rig.upload(&words), rig.upload(&[0u32; 256]));
    rig.launch(line(3, 256), arguments![words.len() as i32, input, counts]);
    let mut want = [0u32; 256];
    words
        .iter()
        .flat_map(|word| word.to_le_bytes())
        .for_each(|byte| want[usize::from(byte)] += 1);
    assert_eq!(rig.read::<u32>(counts, 256), want);
}

/// nvcc chooses what to fuse, so a pixel on the set's edge may differ from unfused arithmetic.
fn mandelbrot(rig: &mut Rig, _: &mut Random) {
    let (width, height, limit) = (47, 45, 30u32);
    let times = output(rig, width * height);
    let shape = tiles(width, height, [32, 8], [32, 8, 1]);
    rig.launch(
        shape,
        arguments![
            width as i32,
            height as i32,
            [-2.0f32, -1.4],
            0.0625f32,
            limit,
            times
        ],
    );
    for (i, got) in rig
        .read::<u32>(times, width * height)
        .into_iter()
        .enumerate()
    {
        let c = (
            -2.0 + (i % width) as f64 / 16.0,
            f64::from(-1.4f32) + (i / width) as f64 / 16.0,
        );
        let orbit = std::iter::successors(Some(c), |&(re, im)| {
            Some((re * re - im * im + c.0, 2.0 * re * im + c.1))
        });
        let escape = |bound| {
            orbit
                .clone()
                .take(limit as usize)
                .take_while(|(re, im)| re * re + im * im <= bound)
                .count()
        };
        assert!(
            (escape(3.999)..=escape(4.001)).contains(&(got as usize)),
            "pixel {i}: {got}"
        );
    }
}

fn matmul(rig: &mut Rig, random: &mut Random, tile: [usize; 2], block: [u32; 3]) {
    let (m, n, k) = (67, 71, 37);
    let (left, a) = input(rig, random, m * k, -1.0, 1.0);
    let (right, b) = input(rig, random, k * n, -1.0, 1.0);
    let c = output(rig, m * n);
    rig.launch(
        tiles(n, m, tile, block),
        arguments![m as i32, n as i32, k as i32, left, right, c],
    );
    check(
        rig,
        c,
        (0..m * n).map(|at| (0..k).map(|i| a[at / n * k + i] * b[i * n + at % n]).sum()),
    );
}

fn matmul_naive(rig: &mut Rig, random: &mut Random) {
    matmul(rig, random, [32, 8], [32, 8, 1]);
}

fn matmul_tiled(rig: &mut Rig, random: &mut Random) {
    matmul(rig, random, [64, 64], [16, 16, 1]);
}

fn nbody(rig: &mut Rig, random: &mut Random) {
    let n = 261;
    let (bodies, b) = input(rig, random, 4 * n, 0.0, 1.0);
    let acceleration = output(rig, 3 * n);
    rig.launch(
        cover(n),
        arguments![n as i32, 0.0625f32, bodies, acceleration],
    );
    let pull = |i: usize, j: usize, axis: usize| {
        let offset = [0, 1, 2].map(|axis| b[4 * j + axis] - b[4 * i + axis]);
        offset[axis] * b[4 * j + 3] / (offset.iter().map(|x| x * x).sum::<f64>() + 0.0625).powf(1.5)
    };
    check(
        rig,
        acceleration,
        (0..3 * n).map(|at| (0..n).map(|j| pull(at / 3, j, at % 3)).sum()),
    );
}

fn reduce_sum(rig: &mut Rig, random: &mut Random) {
    let (values, x) = input(rig, random, 10_007, 0.5, 1.5);
    let total = rig.upload(&[0.0f32]);
    rig.launch(line(7, 256), arguments![x.len() as i32, values, total]);
    check(rig, total, [x.iter().sum()]);
}

fn saxpy(rig: &mut Rig, random: &mut Random) {
    let n = 1003;
    let (xs, x) = input(rig, random, n, -1.0, 1.0);
    let (ys, y) = input(rig, random, n, -1.0, 1.0);
    rig.launch(cover(n), arguments![n as i32, 2.5f32, xs, ys]);
    check(rig, ys, (0..n).map(|i| y[i] + 2.5 * x[i]));
}

fn softmax_rows(rig: &mut Rig, random: &mut Random) {
    let (rows, columns) = (13, 77);
    let (scores, x) = input(rig, random, rows * columns, -8.0, 8.0);
    let y = output(rig, x.len());
    rig.launch(
        line(4, 128),
        arguments![rows as i32, columns as i32, scores, y],
    );
    let want = x.chunks(columns).flat_map(|row| {
        let sum: f64 = row.iter().map(|x| x.exp()).sum();
        row.iter().map(move |x| x.exp() / sum)
    });
    check(rig, y, want);
}

fn spectral_laplacian(rig: &mut Rig, random: &mut Random) {
    let (nodes, n) = (3 * 16, 3 * 16 * 63);
    let matrix: [f32; 16] = random.floats(16, -1.0, 1.0).try_into().unwrap();
    let (geometry, g) = input(rig, random, 4 * nodes, 0.5, 1.5);
    let (field, p) = input(rig, random, n, -1.0, 1.0);
    let out = output(rig, n);
    rig.launch(
        Shape::new([3, 4, 1], [16, 4, 4]),
        arguments![matrix, geometry, field, out],
    );

    let d = |row: usize, column: usize| f64::from(matrix[4 * row + column]);
    let want = (0..n).map(|point| {
        let (element, level) = (point / 63 / 16, point % 63);
        let node = |j: usize, i: usize| (element * 4 + j) * 4 + i;
        // The weighted gradient along i for `axis` 0, and along j for 1.
        let flux = |j, i, axis: usize| {
            let along_i: f64 = (0..4).map(|k| d(i, k) * p[node(j, k) * 63 + level]).sum();
            let along_j: f64 = (0..4).map(|k| d(j, k) * p[node(k, i) * 63 + level]).sum();
            let metric = &g[4 * node(j, i)..];
            metric[3] * (metric[axis] * along_i + metric[axis + 1] * along_j)
        };
        let (j, i) = (point / 63 / 4 % 4, point / 63 % 4);
        -(0..4)
            .map(|k| d(k, i) * flux(j, k, 0) + d(k, j) * flux(k, i, 1))
            .sum::<f64>()
            / g[4 * node(j, i) + 3]
    });
    check(rig, out, want);
}

fn transpose(rig: &mut Rig, random: &mut Random) {
    let (width, height) = (45, 70);
    let values = random.floats(width * height, -1.0, 1.0);
    let (from, to) = (rig.upload(&values), output(rig, values.len()));
    let counters = rig.launch(
        tiles(width, height, [32, 32], [32, 8, 1]),
        arguments![width as i32, height as i32, from, to],
    );
    let want: Vec<f32> = (0..values.len())
        .map(|i| values[i % height * width + i / height])
        .collect();
    assert_eq!(rig.read::<f32>(to, values.len()), want);
    assert_eq!(counters.shared_bank_conflicts, 0, "the tile is padded");
}
