/* caw_all, caw_gather, caw_race, caw_wait_for and caw_as_completed.
 *
 * A team is a group with one member for each call. No member runs before all have been spawned, so
 * if one cannot be, the others can still drop their calls unstarted. */
#include <cawait.h>

static async void team_member(struct caw__team *team, size_t index, caw_coro *call) {
    if (team->outcome == -ENOMEM) {
        caw_coro_free(call);
        return;
    }
    await caw_coro_await(call);
    if (team->on_finish)
        team->on_finish(team, index);
}

static struct caw__member *member_of(caw_coro *root) {
    return caw_container_of(root, struct caw__member, root);
}

static void discard_member(caw_coro *root) {
    caw_coro_free(member_of(root)->call);
    root->owned = 0;
}

/* As team_member. It is resumed a second time only once its call has finished. */
static int resume_member(caw_coro *root, caw_context *context) {
    struct caw__member *self = member_of(root);
    if (!self->state++) {
        if (self->team->outcome == -ENOMEM) {
            discard_member(root);
            return CAW_DONE;
        }
        int status = caw__enter(context, self->call);
        if (status != CAW_DONE)
            return status;
    }
    if (self->team->on_finish)
        self->team->on_finish(self->team, self->index);
    return CAW_DONE;
}

static const struct caw__type member_type = {.resume = resume_member,
                                             .discard = discard_member,
                                             .frame_offset = offsetof(struct caw__member, state) -
                                                             offsetof(struct caw__member, root),
                                             .traits = CAW__IS_ASYNC};

caw_coro *caw__member_of(struct caw__member *member, caw_coro *call) {
    if (!call)
        return NULL;
    caw__begin(&member->root, &member_type, CAW__OWNS(1));
    member->state = 0;
    member->call = call;
    return &member->root;
}

static void team_open(struct caw__team *team, void (*on_finish)(struct caw__team *, size_t)) {
    caw_group_open(&team->group);
    team->on_finish = on_finish;
    team->outcome = 0;
}

static void team_add(struct caw__team *team, size_t index, caw_coro *call) {
    if (call && !team->outcome &&
        caw_group_spawn(&team->group, team_member(team, index, call)) == 0)
        return;
    caw_coro_free(call);
    team->outcome = -ENOMEM;
}

static void team_add_member(struct caw__team *team, size_t index, caw_coro *root) {
    member_of(root)->team = team;
    member_of(root)->index = (unsigned)index;
    if (team->outcome)
        caw_coro_free(root);
    else
        team->outcome = caw__group_spawn(&team->group, root);
}

static void team_add_list(struct caw__team *team, caw_coro *calls) {
    size_t index = 0;
    do {
        caw_coro *call = calls;
        calls = call ? caw_coro_unlist(call) : NULL;
        (call && call->type == &member_type ? team_add_member : team_add)(team, index++, call);
    } while (calls);
}

static void team_add_array(struct caw__team *team, caw_coro *const *jobs, size_t count) {
    for (size_t i = 0; i < count; i++)
        team_add(team, i, jobs[i]);
}

static int team_conclude(const struct caw__team *team, int status, int *result) {
    if (status == CAW_DONE && *result == 0)
        *result = team->outcome;
    return status;
}

static int team_start(struct caw__team *team, caw_context *context, int *result) {
    int status = caw_group_join_co_wait_start(&team->join, context, result, &team->group);
    return team_conclude(team, status, result);
}

int caw__team_step(struct caw__team *team, caw_context *context, int *result) {
    return team_conclude(team, caw_group_join_co_wait_step(&team->join, context, result), result);
}

int caw__all_co_wait_start(struct caw__all_co_wait *self, caw_context *context, int *result,
                           caw_coro *calls) {
    team_open(&self->team, NULL);
    team_add_list(&self->team, calls);
    return team_start(&self->team, context, result);
}

int caw_gather_co_wait_start(struct caw_gather_co_wait *self, caw_context *context, int *result,
                             caw_coro *const *jobs, size_t count) {
    team_open(&self->team, NULL);
    team_add_array(&self->team, jobs, count);
    return team_start(&self->team, context, result);
}

static void win_race(struct caw__team *team, size_t index) {
    team->outcome = (int)index;
    team->on_finish = NULL;
    caw_group_cancel(&team->group);
}

int caw__race_co_wait_start(struct caw__race_co_wait *self, caw_context *context, int *result,
                            caw_coro *calls) {
    team_open(&self->team, win_race);
    team_add_list(&self->team, calls);
    return team_start(&self->team, context, result);
}

int caw__wait_for_co_wait_start(struct caw__wait_for_co_wait *self, caw_context *context,
                                int *result, caw_ns timeout, caw_coro *call) {
    if (!call) {
        *result = -ENOMEM;
        return CAW_DONE;
    }
    caw_scope_enter(&self->scope, timeout);
    int status = caw__enter(context, call);
    return status == CAW_DONE ? caw__wait_for_co_wait_step(self, context, result) : status;
}

int caw__wait_for_co_wait_step(struct caw__wait_for_co_wait *self, caw_context *context,
                               int *result) {
    (void)context;
    if (caw_scope_interrupted_from_outside(&self->scope))
        *result = -ECANCELED;
    else
        *result = caw_scope_interrupted(&self->scope) ? -ETIMEDOUT : 0;
    caw_scope_leave(&self->scope);
    return CAW_DONE;
}

struct reporting_team {
    struct caw__team team;
    caw_channel(size_t) finished;
};

static void report_finish(struct caw__team *team, size_t index) {
    caw_channel_try_send(caw_container_of(team, struct reporting_team, team)->finished, &index);
}

async generator(size_t)
int caw_as_completed(caw_coro *const *jobs, size_t count) {
    struct reporting_team self;
    self.finished = caw_channel_new(size_t, count);
    defer caw_channel_free(self.finished);
    team_open(&self.team, report_finish);
    defer await caw_group_close(&self.team.group);
    if (!self.finished)
        self.team.outcome = -ENOMEM;
    team_add_array(&self.team, jobs, count);
    if (self.team.outcome)
        return self.team.outcome;

    for (size_t left = count; left; left--) {
        size_t index = 0;
        int error = await caw_channel_recv(self.finished, &index);
        if (error)
            return error;
        yield(index);
    }
    return 0;
}

async int caw__all(caw_coro *calls) {
    return await caw__all(calls);
}

async int caw_gather(caw_coro *const *jobs, size_t count) {
    return await caw_gather(jobs, count);
}

async int caw__race(caw_coro *calls) {
    return await caw__race(calls);
}

async int caw__wait_for(caw_ns timeout, caw_coro *call) {
    return await caw__wait_for(timeout, call);
}
