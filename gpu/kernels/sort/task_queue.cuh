// How the persistent blocks of one launch share the tasks of a phase, and wait for the phase to
// end.
//
// The wait counts finished tasks, where a grid barrier would count blocks. A block thus waits only
// for tasks that a running block has drawn, and the launch makes progress however few of its blocks
// are resident.
#pragma once
#include "item.cuh"

// Counters in global memory, which start at zero.
struct TaskQueue {
    u32 added;
    u32 drawn;
    u32 done;

    // Returns the ticket of the first of the new tasks.
    DEVICE u32 add_tasks(u32 count) { return atomic_add(&added, count); }
};

// Draws tickets below `count` and runs their tasks until none is left. It then waits for the tasks
// of the other blocks, so all that any task wrote is visible when it returns.
//
// `describe(ticket, task)` fills in a task, and only one thread calls it. The whole block calls
// `run(task, describe_next)`, which must call `describe_next()` once. It is best to do so while
// waiting for memory, which hides the loads that describe the next task. `tasks` is a double buffer
// in shared memory.
template <u32 THREADS, class Task, class Describe, class Run>
DEVICE void run_tasks(TaskQueue& queue, u32 count, Task (&tasks)[2], Describe describe, Run run) {
    if (count == 0) return;
    bool is_drawer = thread_index() == THREADS - 1;
    auto draw_ticket = [&] { return is_drawer ? atomic_add(&queue.drawn, 1u) : 0; };
    auto fill_in = [&](u32 ticket, Task& task) {
        if (!is_drawer) return;
        task.exists = ticket < count;
        if (ticket < count) describe(ticket, task);
    };
    fill_in(draw_ticket(), tasks[0]);
    sync_block();

    // Run tasks.
    u32 finished = 0;
    NO_UNROLL
    for (; tasks[finished % 2].exists; finished++) {
        u32 next_ticket = draw_ticket();
        run(tasks[finished % 2], [&] { fill_in(next_ticket, tasks[(finished + 1) % 2]); });
        sync_block();
    }

    // Wait for the other blocks.
    if (is_drawer) {
        if (finished > 0) atomic_add_acq_rel(&queue.done, finished);
        while (load_acquire(&queue.done) < count) backoff();
    }
    sync_block();
}
