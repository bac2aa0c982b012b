/* caw_select.
 *
 * The arms start one after another, as waits of the selecting task. Once one has finished or been
 * claimed, the others are aborted, and the select ends when they all have. Only the chosen arm is
 * ever stepped, and it is the step that writes a dest. */
#include "select.h"

enum { MUST_RETRY = -EAGAIN };

static selection *selection_of(const caw_task *task) {
    selection *enlisting = this_loop()->enlisting;
    return enlisting && enlisting->wait.task == task
               ? enlisting
               : caw_container_of(wait_of(task), selection, wait);
}

static void choose(selection *self, caw_wait *wait) {
    __atomic_store_n(&self->choice, wait, __ATOMIC_RELAXED);
}

static void withdraw(selection *self) {
    self->parked++; /* so that the last abort does not wake the task */
    for (const caw_coro *arm = self->arms; arm; arm = arm->host) {
        caw_wait *wait = parked_wait_of(arm);
        if (wait)
            wait->type->abort(wait);
    }
    self->parked--;
}

static void stop_selecting(const selection *self) {
    self->wait.task->root.host_flags &= (uint8_t)~CAW__SELECTING;
}

static void wake_unless_parked(selection *self) {
    if (self->parked)
        return;
    stop_selecting(self);
    caw_wait_complete(&self->wait, self->outcome);
}

void caw__end_arm(caw_wait *wait, int result) {
    selection *self = selection_of(wait->task);
    wait->result = result;
    wait->type = NULL;
    self->parked--;
    if (self == this_loop()->enlisting) {
        choose(self, wait);
        return;
    }
    if (choice_of(self) == wait || swap_choice(self, NULL, wait))
        withdraw(self);
    wake_unless_parked(self);
}

caw_waiter *caw__claim_past_arms(caw_queue *queue) {
    for (caw_waiter *waiter = queue->first, *next = NULL; waiter; waiter = next) {
        next = waiter->next;
        selection *self = is_selecting(waiter->wait.task) ? selection_of(waiter->wait.task) : NULL;
        if (self && self == this_loop()->enlisting)
            continue; /* one arm of a select cannot serve another */
        caw_queue_remove(queue, waiter);
        if (!self || claim_arm(self, &waiter->wait))
            return waiter;
        caw__end_arm(&waiter->wait, -ECANCELED);
    }
    return NULL;
}

static void abort_select(caw_wait *wait) {
    selection *self = caw_container_of(wait, selection, wait);
    if (!swap_choice(self, NULL, wait))
        return;
    self->outcome = -ECANCELED;
    withdraw(self);
    wake_unless_parked(self);
}

/* The arms share a circle, round which the choice of the first goes by just over a quarter at a
 * time. A processor can predict that, and the drift makes it fair to selects that alternate. */
static caw_coro *pick_first(struct caw__loop *loop, caw_coro *arms) {
    uint32_t angle = loop->select_angle = (uint16_t)(loop->select_angle + 0x4201);
    for (uint32_t skips = angle * (arms->host_count + UINT32_C(1)) >> 16; skips; skips--)
        arms = arms->host;
    return arms;
}

static int arm_index(const selection *self, const caw_coro *arm) {
    return self->arms->host_count - arm->host_count;
}

static void note_parked(selection *self, caw_coro *arm) {
    caw_wait *wait = wait_of(self->wait.task);
    if (!wait)
        caw__fail("the start of a wait in caw_select has to return what caw_wait_ready or "
                  "caw_wait_park gives");
    if (wait->type && !wait->type->abort)
        caw__fail("the type of a wait in caw_select needs an abort");
    self->wait.task->root.host = NULL;
    arm->link = (caw_coro *)(void *)wait;
    self->parked++;
}

static bool start_arm(caw_coro *arm, caw_context *context) {
    caw__here.budget = 1; /* the select yields for them all */
    return arm->type->resume(arm, context) == CAW_DONE;
}

static bool is_undecided(const selection *self) {
    return (uintptr_t)choice_of(self) <= (uintptr_t)CHOICE_DISTURBED;
}

/* `first` has parked. Returns the index of an arm that has finished at once, or MUST_RETRY. */
static int start_other_arms(selection *self, caw_coro *first, caw_context *context) {
    for (caw_coro *arm = first;;) {
        note_parked(self, arm);
        arm = arm->host ? arm->host : self->arms;
        if (arm == first || !is_undecided(self))
            return MUST_RETRY;
        if (start_arm(arm, context))
            return arm_index(self, arm);
    }
}

LONG_WAY int enlist_others(selection *self, caw_context *context, int *result, caw_coro *first,
                           int budget) {
    static const caw_wait_type type = {NAMED("the first of:"), abort_select,
                                       DESCRIBED_BY(caw__describe_select)};
    caw_task *task = self->wait.task;
    int outcome = start_other_arms(self, first, context);
    loop_or_null()->enlisting = NULL;
    task_park(task, &self->wait, &type);
    self->outcome = 0;
    if (outcome >= 0 || !swap_choice(self, CHOICE_ENLISTING, NULL)) {
        if (is_undecided(self)) {
            choose(self, &self->wait);
            self->outcome = outcome;
        }
        withdraw(self);
    }
    if (self->parked) {
        caw__here.budget = CAW__PARKED;
        return CAW_WAITING;
    }
    stop_selecting(self);
    task->root.host = NULL;
    /* Going round the ready queue spares the stack, if it has to try again. */
    caw__here.budget = self->outcome == MUST_RETRY ? 0 : budget;
    if (caw__here.budget <= 0)
        return CAW_WAITING;
    caw__here.budget--;
    return caw__select_co_wait_step(self, context, result);
}

static int step_chosen(const selection *self, caw_context *context) {
    caw_coro *arm = self->arms;
    while (arm->link != (caw_coro *)(void *)self->choice)
        arm = arm->host;
    if (arm->type->resume(arm, context) != CAW_DONE)
        caw__fail("a wait in caw_select has to finish at its first step");
    return arm_index(self, arm);
}

static void rewind_arms(const selection *self) {
    for (caw_coro *arm = self->arms; arm; arm = arm->host) {
        arm->link = arm;
        *(unsigned *)(void *)((char *)arm + arm->type->frame_offset) = 0;
    }
}

static int finish(selection *self, int *result, int outcome) {
    self->choice = &self->wait;
    return caw_wait_ready(&self->wait, result, self->outcome = outcome);
}

int caw__select_co_wait_start(selection *self, caw_context *context, int *result, caw_coro *arms) {
    NEED_PART(caw__end_arm);
    NEED_PART(caw__claim_past_arms);
    caw_task *task = this_task();
    if (CAW__UNLIKELY(task_is_cancelled(task)))
        return finish(self, result, -ECANCELED);
    struct caw__loop *loop = loop_or_null();
    int budget = caw__here.budget;
    self->wait.task = task;
    self->arms = arms;
    self->choice = CHOICE_ENLISTING;
    self->parked = 0;
    self->is_shared = false;
    task->root.host_flags |= CAW__SELECTING;
    loop->enlisting = self;
    caw_coro *first = pick_first(loop, arms);
    if (!start_arm(first, context))
        return enlist_others(self, context, result, first, budget);
    loop->enlisting = NULL;
    stop_selecting(self);
    caw__here.budget = budget;
    if (CAW__UNLIKELY(budget <= 0))
        return finish(self, result, arm_index(self, first));
    caw__here.budget--;
    *result = arm_index(self, first);
    return CAW_DONE;
}

int caw__select_co_wait_step(selection *self, caw_context *context, int *result) {
    if (self->choice == &self->wait && self->outcome == MUST_RETRY) {
        rewind_arms(self);
        return caw__select_co_wait_start(self, context, result, self->arms);
    }
    *result = self->choice == &self->wait ? self->outcome : step_chosen(self, context);
    return CAW_DONE;
}
