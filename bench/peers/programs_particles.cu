// The simulation of `examples/particles`, with fused multiply-adds.
#include <cub/device/device_radix_sort.cuh>

#include "programs.cuh"

namespace {

constexpr int SIDE = 64, CELLS = SIDE * SIDE * SIDE, STEPS = 100;
constexpr f32 STIFFNESS = 10, TIME_STEP = 0.01f;

struct Simulation {
    Span<float4> positions, velocities, last_velocities;
};

struct Particles {
    float4 *positions, *velocities;
};

__device__ int layer(f32 x) { return min(int(x), SIDE - 1); }
__device__ u32 cell_of(float4 p) { return (layer(p.z) * SIDE + layer(p.y)) * SIDE + layer(p.x); }

// Each kernel that stores a particle also stores its key and its index, for the next sort.
__device__ void store(Particles to, u32* cells, u32* order, u32 i, float4 p, float4 v) {
    to.positions[i] = p;
    to.velocities[i] = v;
    cells[i] = cell_of(p);
    order[i] = i;
}

__global__ void start(Simulation s, Particles to, u32* cells, u32* order) {
    const u64 i = thread_index();
    if (i < s.positions.len) store(to, cells, order, i, s.positions[i], s.velocities[i]);
}

// The first particle of a cell also starts the empty cells before it.
__global__ void reorder(Particles from, const u32* cells, const u32* order, u32 len, Particles to,
                        u32* starts) {
    const u64 i = thread_index();
    if (i > len) return;
    const u32 last = i < len ? cells[i] : CELLS;
    for (u32 cell = i > 0 ? cells[i - 1] + 1 : 0; cell <= last; cell++) starts[cell] = i;
    if (i == len) return;
    to.positions[i] = from.positions[order[i]];
    to.velocities[i] = from.velocities[order[i]];
}

__device__ void move(f32& x, f32& speed, f32 force) {
    speed += force * (STIFFNESS * TIME_STEP);
    x += speed * TIME_STEP;
    if (x < 0 || x > SIDE) {
        x = x < 0 ? -x : 2 * SIDE - x;
        speed = -speed;
    }
}

__global__ void advance(Particles from, const u32* __restrict__ starts, u32 len, Particles to,
                        u32* cells, u32* order) {
    const u64 i = thread_index();
    if (i >= len) return;
    float4 p = from.positions[i], v = from.velocities[i];
    const int x = layer(p.x), y = layer(p.y), z = layer(p.z);
    float3 force = {};
    for (int near_z = max(z - 1, 0); near_z < min(z + 2, SIDE); near_z++) {
        for (int near_y = max(y - 1, 0); near_y < min(y + 2, SIDE); near_y++) {
            const int row = (near_z * SIDE + near_y) * SIDE;
            const u32 end = starts[row + min(x + 2, SIDE)];
            for (u32 other = starts[row + max(x - 1, 0)]; other < end; other++) {
                const float4 q = __ldg(from.positions + other);
                const float3 d = {p.x - q.x, p.y - q.y, p.z - q.z};
                const f32 overlap = fmaxf(1 - d.x * d.x - d.y * d.y - d.z * d.z, 0);
                force.x += d.x * (overlap * overlap);
                force.y += d.y * (overlap * overlap);
                force.z += d.z * (overlap * overlap);
            }
        }
    }
    move(p.x, v.x, force.x);
    move(p.y, v.y, force.y);
    move(p.z, v.z, force.z);
    store(to, cells, order, i, p, v);
}

void simulate(Call& call, Arena& arena) {
    const auto& s = vectors_of<Simulation>(call);
    const u32 len = call.len;
    Particles moved{arena.take<float4>(len), s.last_velocities.items};
    Particles sorted{arena.take<float4>(len), arena.take<float4>(len)};
    cub::DoubleBuffer<u32> cells(arena.take<u32>(len), arena.take<u32>(len));
    cub::DoubleBuffer<u32> order(arena.take<u32>(len), arena.take<u32>(len));
    u32* starts = arena.take<u32>(CELLS + 1);
    launch(start, len, s, moved, cells.Current(), order.Current());
    for (int step = 0; step < STEPS; step++) {
        arena.run([&](void* scratch, size_t& bytes) {
            return cub::DeviceRadixSort::SortPairs(scratch, bytes, cells, order, len, 0,
                                                   bits_below(CELLS), stream);
        });
        launch(reorder, len + 1, moved, cells.Current(), order.Current(), len, sorted, starts);
        launch(advance, len, sorted, starts, len, moved, cells.Current(), order.Current());
    }
}

__attribute__((constructor)) void enrol_all() {
    enrol("programs/particles", "cub radix, two kernels", with_arena<simulate, 80>);
}

}  // namespace
