// How the blocks of one launch share the tasks of a phase, and wait for its end. A block waits
// only for tasks that a running block has drawn, so any number of resident blocks makes progress.
#pragma once
#include "sort/tile.cuh"

// Counters in zeroed global memory.
struct Phase {
    u32 tasks, drawn, done;
    DEVICE u32 add_tasks(u32 count) { return atomic_add(&tasks, count); }
};

// Takes tasks until none is left, and then waits for those of other blocks. One thread has
// `describe(ticket, task)` fill in the next task when `work(task, look_ahead)` calls
// `look_ahead()`, which it must do once, best while it waits for memory.
template <class Task, class Describe, class Work>
DEVICE void work_through(Phase& phase, u32 count, Task (&drawn)[2], Describe describe, Work work) {
    if (count == 0) return;
    bool draws = thread_index() == THREADS - 1;
    auto draw = [&] { return draws ? atomic_add(&phase.drawn, 1u) : 0; };
    auto read = [&](u32 ticket, Task& task) {
        if (draws && (task.exists = ticket < count)) describe(ticket, task);
    };
    read(draw(), drawn[0]);
    sync_block();

    u32 finished = 0;
    NO_UNROLL
    for (; drawn[finished % 2].exists; finished++) {
        u32 ticket = draw();
        work(drawn[finished % 2], [&] { read(ticket, drawn[(finished + 1) % 2]); });
        sync_block();
    }

    if (draws) {
        if (finished > 0) atomic_add_acq_rel(&phase.done, finished);
        while (load_acquire(&phase.done) < count) backoff();
    }
    sync_block();
}
