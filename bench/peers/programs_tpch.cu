// The queries of `examples/tpch`, as kernels written for each.
#include <cub/device/device_radix_sort.cuh>

#include "programs.cuh"

namespace {

constexpr int GROUPS = 6, TERMS = 6, SUMS = GROUPS * TERMS;
constexpr i32 Q1_DAY = 2436, Q3_DAY = 1169;
constexpr u8 BUILDING = 1;

template <class Sum>
struct Q1 {
    Span<i64> quantity, price, discount, tax;
    Span<i32> shipped;
    Span<u8> flag, status;
    Span<Sum> sums;
};

template <class Sum>
constexpr int Q1_THREADS = 1024 / sizeof(Sum);

// Each thread has sums of its own in shared memory, so the loop needs no atomics.
template <class Sum>
__global__ void sum_groups(Q1<Sum> q, Sum* partial) {
    constexpr int THREADS = Q1_THREADS<Sum>, ROWS = 4;
    __shared__ Sum sums[SUMS][THREADS];
    for (auto& sum : sums) sum[threadIdx.x] = 0;
    const u32 len = q.price.len, stride = gridDim.x * THREADS * ROWS;
    for (u32 first = blockIdx.x * THREADS * ROWS + threadIdx.x; first < len; first += stride) {
        i64 terms[ROWS][TERMS];
        int groups[ROWS];
        for (int row = 0; row < ROWS; row++) {
            const u32 i = min(first + row * THREADS, len - 1);
            i64* term = terms[row];
            term[0] = q.quantity[i];
            term[1] = q.price[i];
            term[4] = q.discount[i];
            term[2] = term[1] * (100 - term[4]);
            term[3] = term[2] * (100 + q.tax[i]);
            term[5] = (q.shipped[i] <= Q1_DAY) & (first + row * THREADS < len);
            groups[row] = 2 * q.flag[i] + q.status[i];
        }
        for (int row = 0; row < ROWS; row++) {
            for (int term = 0; term < TERMS; term++) {
                sums[groups[row] * TERMS + term][threadIdx.x] += terms[row][term] & -terms[row][5];
            }
        }
    }
    __syncthreads();
    if (threadIdx.x >= SUMS) return;
    Sum total = 0;
    for (int i = 0; i < THREADS; i++) total += sums[threadIdx.x][(threadIdx.x + i) % THREADS];
    partial[threadIdx.x * gridDim.x + blockIdx.x] = total;
}

template <class Sum>
__global__ void sum_blocks(const Sum* partial, int blocks, Sum* sums) {
    __shared__ Sum totals[BLOCK];
    Sum total = 0;
    for (int i = threadIdx.x; i < blocks; i += BLOCK) total += partial[blockIdx.x * blocks + i];
    totals[threadIdx.x] = total;
    for (int half = BLOCK / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) totals[threadIdx.x] += totals[threadIdx.x + half];
    }
    if (threadIdx.x == 0) sums[blockIdx.x] = totals[0];
}

template <class Sum>
void q1(Call& call, Arena& arena) {
    const auto& q = vectors_of<Q1<Sum>>(call);
    int blocks = 0;
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, sum_groups<Sum>, Q1_THREADS<Sum>, 0);
    blocks *= multiprocessors();
    Sum* partial = arena.take<Sum>(SUMS * blocks);
    sum_groups<<<blocks, Q1_THREADS<Sum>, 0, stream>>>(q, partial);
    sum_blocks<<<SUMS, BLOCK, 0, stream>>>(partial, blocks, q.sums.items);
}

struct Q3 {
    Span<u32> customer_key;
    Span<u8> segment;
    Span<u32> order_key, order_customer;
    Span<i32> order_date;
    Span<u32> line_order;
    Span<i64> price, discount;
    Span<i32> shipped;
    Span<u32> top_orders;
};

// A set of keys, none of them zero, with linear probing. It is at most half full.
struct HashSet {
    static constexpr u32 MISSING = ~0u;
    int bits;
    u32* keys;

    HashSet(Arena& arena, u32 len)
        : bits(bits_below(2 * len)), keys(take_zeros<u32>(arena, slots())) {}
    __host__ __device__ u32 slots() const { return 1u << bits; }
    __device__ u32 home(u32 key) const { return key * 0x9e3779b9 >> (32 - bits); }

    __device__ u32 insert(u32 key) const {
        u32 slot = home(key);
        while (atomicCAS(keys + slot, 0, key) != 0) slot = (slot + 1) & (slots() - 1);
        return slot;
    }
    __device__ u32 find(u32 key) const {
        for (u32 slot = home(key);; slot = (slot + 1) & (slots() - 1)) {
            const u32 held = __ldg(keys + slot);
            if (held == key) return slot;
            if (held == 0) return MISSING;
        }
    }
};

// Rows that passed a filter, in any order. A block reserves room for all of its own at once.
struct Rows {
    u32 *items, *len;

    Rows(Arena& arena, size_t most)
        : items(arena.take<u32>(most)), len(take_zeros<u32>(arena, 1)) {}
    __device__ void push_if(bool keep, u32 row) const {
        __shared__ u32 count, start;
        if (threadIdx.x == 0) count = 0;
        __syncthreads();
        const u32 rank = keep ? atomicAdd(&count, 1) : 0;
        __syncthreads();
        if (threadIdx.x == 0 && count > 0) start = atomicAdd(len, count);
        __syncthreads();
        if (keep) items[start + rank] = row;
    }
};

__global__ void filter_customers(Q3 q, Rows rows) {
    const u64 i = thread_index();
    rows.push_if(i < q.segment.len && q.segment[i] == BUILDING, i);
}

__global__ void filter_orders(Q3 q, HashSet buyers, Rows rows) {
    const u64 i = thread_index();
    const bool is_early = i < q.order_date.len && q.order_date[i] < Q3_DAY;
    rows.push_if(is_early && buyers.find(q.order_customer[i]) != HashSet::MISSING, i);
}

// Each row's slot goes to `slots`.
__global__ void build(Span<u32> keys, Rows rows, HashSet set, u32* slots) {
    const u64 i = thread_index();
    if (i < *rows.len) slots[i] = set.insert(keys[rows.items[i]]);
}

__global__ void add_revenues(Q3 q, HashSet orders, unsigned long long* revenues) {
    const u64 i = thread_index();
    if (i >= q.shipped.len) return;
    const u32 order = q.line_order[i];
    if (q.shipped[i] <= Q3_DAY) return;
    const u32 slot = orders.find(order);
    if (slot != HashSet::MISSING) atomicAdd(revenues + slot, q.price[i] * (100 - q.discount[i]));
}

__global__ void filter_groups(const u32* slots, u32 len, const unsigned long long* revenues,
                              Rows groups) {
    const u64 i = thread_index();
    groups.push_if(i < len && revenues[slots[i]] > 0, i);
}

// A revenue has at most 33 bits, and a date 12.
constexpr int DATE_BITS = 12, RANKING_BITS = 33 + DATE_BITS;

__global__ void make_rankings(Q3 q, Rows orders, Rows groups, const u32* slots,
                              const unsigned long long* revenues, u64* rankings, u32* keys) {
    const u64 i = thread_index();
    if (i >= *groups.len) return;
    const u32 group = groups.items[i], row = orders.items[group];
    rankings[i] = revenues[slots[group]] << DATE_BITS | (Q3_DAY - q.order_date[row]);
    keys[i] = q.order_key[row];
}

void q3(Call& call, Arena& arena) {
    const auto& q = vectors_of<Q3>(call);
    u32* slots = arena.take<u32>(q.order_key.len);

    Rows customers(arena, q.segment.len);
    launch(filter_customers, q.segment.len, q, customers);
    const u32 customer_count = read_back(customers.len);
    HashSet buyers(arena, customer_count);
    launch(build, customer_count, q.customer_key, customers, buyers, slots);

    Rows orders(arena, q.order_key.len);
    launch(filter_orders, q.order_key.len, q, buyers, orders);
    const u32 order_count = read_back(orders.len);
    HashSet open(arena, order_count);
    launch(build, order_count, q.order_key, orders, open, slots);

    auto* revenues = take_zeros<unsigned long long>(arena, open.slots());
    launch(add_revenues, q.shipped.len, q, open, revenues);

    Rows groups(arena, order_count);
    launch(filter_groups, order_count, slots, order_count, revenues, groups);
    const u32 len = read_back(groups.len);
    cub::DoubleBuffer<u64> rankings(arena.take<u64>(len), arena.take<u64>(len));
    cub::DoubleBuffer<u32> keys(arena.take<u32>(len), arena.take<u32>(len));
    launch(make_rankings, len, q, orders, groups, slots, revenues, rankings.Current(),
           keys.Current());
    arena.run([&](void* scratch, size_t& bytes) {
        return cub::DeviceRadixSort::SortPairsDescending(scratch, bytes, rankings, keys, len, 0,
                                                         RANKING_BITS, stream);
    });
    cudaMemcpyAsync(q.top_orders.items, keys.Current(), q.top_orders.len * sizeof(u32),
                    cudaMemcpyDeviceToDevice, stream);
}

__attribute__((constructor)) void enrol_all() {
    enrol("programs/q1", "one fused kernel", with_arena<q1<i64>>);
    enrol("programs/q1:i128", "one fused kernel", with_arena<q1<__int128>>);
    enrol("programs/q3", "hash joins, cub radix", with_arena<q3, 8>);
}

}  // namespace
