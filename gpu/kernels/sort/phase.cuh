// How the blocks of one launch share the tasks of a phase, and wait for its end. A block waits
// only for tasks that a running block has drawn, so any number of resident blocks makes progress.
//
// Preamble: Offset, which holds any position in the input.
#pragma once
#include "sort/tile.cuh"

// Counters in zeroed global memory.
struct Phase {
    u32 tasks, drawn, done;

    DEVICE u32 add_tasks(u32 count) { return atomic_add(&tasks, count); }
    DEVICE u32 draw() { return atomic_add(&drawn, 1u); }

    // Publishes what this block wrote for the tasks that it has finished.
    DEVICE void report(u32 finished) {
        sync_block();
        if (thread_index() == 0 && finished > 0) atomic_add_acq_rel(&done, finished);
    }

    DEVICE void await(u32 count) {
        if (count == 0) return;
        if (thread_index() == 0)
            while (load_acquire(&done) < count) backoff();
        sync_block();
    }
};

// A range of the input. The empty one means that no task is left.
struct Task {
    Offset start;
    u32 len, segment;
};

// Takes tasks until none is left, and copies each to `room`, `stride` items at a time. The worker
// is told `prepare(task, at)` while a tile is on its way, `work(task, tile, len)` once it is
// there, and `close(task)` after the last. A barrier comes before each of the three.
template <class Source, class Room, class Worker>
DEVICE void work_through(Phase& phase, const Task* tasks, u32 stride, const Source& source, Room& room, Task (&drawn)[2], Worker worker) {
    u32 count = phase.tasks, finished = 0;
    if (count == 0) return;
    auto draw = [&](Task& task) {
        if (thread_index() != THREADS - 1) return;
        u32 ticket = phase.draw();
        task = ticket < count ? tasks[ticket] : Task{};
    };
    draw(drawn[0]);
    sync_block();

    for (Task task = drawn[0]; task.len > 0; task = drawn[++finished % 2]) {
        NO_UNROLL for (u32 at = 0; at < task.len; at += stride) {
            u32 len = lesser(stride, task.len - at), rest = task.len - at - len;
            Source tile = source.from(task.start + at).template stage<THREADS>(room, len);
            if (rest == 0) draw(drawn[(finished + 1) % 2]);
            worker.prepare(task, at);
            wait_for_copies();
            sync_block();

            Task next = rest == 0 ? drawn[(finished + 1) % 2] : Task{task.start + at + len, rest, 0};
            source.from(next.start).template warm<THREADS>(lesser(stride, next.len));
            worker.work(task, tile, len);
            sync_block();
        }
        worker.close(task);
    }
    phase.report(finished);
}
