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

// The shared memory with which a block works through one queue after another. The whole block makes
// each call, but only one thread draws tickets and describes tasks. What it needs for that is here
// rather than in registers, which the tasks need.
template <u32 THREADS>
struct TaskRunner {
    TaskQueue* queue;
    u32 first_ticket;
    u32 added;
    u32 count;
    u32 finished;
    bool exists[2];

    DEVICE void start(TaskQueue& first_queue) {
        if (is_drawer()) first_ticket = atomic_add(&first_queue.drawn, 1u);
    }

    // Runs tasks until none is left. `more_tasks()` says how many follow those that were added.
    //
    // `describe(ticket, added, task)` fills in one of `tasks`, which hold the current task and the
    // next. The whole block calls `run(task, describe_next)`, which must call `describe_next()`
    // once. It is best to do so while waiting for memory, which hides the loads that describe the
    // next task.
    template <class Task, class MoreTasks, class Describe, class Run>
    DEVICE void run_tasks(TaskQueue& own_queue, MoreTasks more_tasks, Task (&tasks)[2],
                          Describe describe, Run run) {
        auto fill_in = [&](u32 ticket, u32 index) {
            exists[index] = ticket < count;
            if (ticket < count) describe(ticket, added, tasks[index]);
        };
        if (is_drawer()) {
            queue = &own_queue;
            added = own_queue.added;
            count = added + more_tasks();
            finished = 0;
            fill_in(first_ticket, 0);
        }
        sync_block();

        NO_UNROLL
        for (u32 index = 0; exists[index]; index ^= 1) {
            u32 next_ticket = is_drawer() ? atomic_add(&queue->drawn, 1u) : 0;
            run(tasks[index], [&] {
                if (is_drawer()) fill_in(next_ticket, index ^ 1);
            });
            if (is_drawer()) finished++;
            sync_block();
        }
    }

    // Waits for the tasks of all blocks. All that any task wrote is then visible. A ticket can be
    // drawn before its task is known, so meanwhile this draws the first of the next phase.
    DEVICE void wait_and_go_on(TaskQueue& next_queue) {
        if (is_drawer()) {
            u32 ticket = atomic_add(&next_queue.drawn, 1u);
            if (finished > 0) atomic_add_acq_rel(&queue->done, finished);
            while (load_acquire(&queue->done) < count) backoff();
            first_ticket = ticket;
        }
        sync_block();
    }

private:
    static DEVICE bool is_drawer() { return thread_index() == THREADS - 1; }
};
