/* Condemning and freeing the frames that a longjmp abandons. None of their code runs. */
#include "message.h"
#include "nest.h"

static void mark_finished(caw_coro *frame) {
    frame->link = NULL;
    frame->flags = (uint16_t)((frame->flags & ~CAW__AWAITING) | CAW__FINISHED);
}

static void condemn_generator(caw_coro *gen);

static void condemn_frame(caw_coro *frame) {
    if (!frame->type->size)
        return; /* it only steers the driver */
    for (caw_coro *gen = caw__abandon_owner(frame), *next = NULL; gen; gen = next) {
        next = gen->host;
        condemn_generator(gen);
    }
    mark_finished(frame);
    if (frame->flags & CAW__ON_HEAP) {
        frame->link = caw__thread.caw_condemned_frames;
        caw__thread.caw_condemned_frames = frame;
    }
}

static void condemn_generator(caw_coro *gen) {
    if (gen->owned && caw__unstarted(gen))
        gen->type->discard(gen);
    caw__condemn_below(gen, gen->link);
    condemn_frame(gen);
}

static void set_aside(struct caw__holding *holding, struct caw__holding **pile) {
    caw__unhold(holding);
    holding->older = *pile;
    *pile = holding;
}

static void condemn_pile(struct caw__holding *pile) {
    for (struct caw__holding *holding = pile; holding; holding = pile) {
        pile = holding->older;
        set_aside(holding, &caw__thread.caw_condemned_holdings);
        caw_coro *gen = holding->gen;
        if (holding->leaf)
            caw__condemn_chain(holding->on_stack ? holding->leaf : gen->link, gen);
        if (!gen || holding->leaf)
            continue;
        gen->flags &= (uint16_t)~CAW__HELD;
        gen->type = holding->type;
        gen->owned = holding->owned;
        condemn_generator(gen);
    }
}

static struct caw__holding *newest_holding(void) {
    return caw__holdings() ? caw__holdings()->newest : NULL;
}

void caw__condemn_holdings(const void *frame, size_t size, size_t kept) {
    struct caw__holding *pile = NULL, *next = newest_holding();
    for (struct caw__holding *holding = next; holding && holding->number > kept; holding = next) {
        next = holding->older;
        bool is_spared = holding->is_spared;
        holding->is_spared = false;
        if (is_spared || !caw__lies_in(holding->owner, frame, size))
            continue;
        if (holding->detach)
            holding->detach(holding);
        set_aside(holding, &pile);
    }
    condemn_pile(pile);
}

void caw__condemn_stack(const void *top, size_t kept) {
    struct caw__holding *pile = NULL, *next = newest_holding();
    for (struct caw__holding *holding = next; holding && holding->number > kept; holding = next) {
        next = holding->older;
        if (holding->on_stack && holding->on_stack < (uintptr_t)top)
            set_aside(holding, &pile);
    }
    condemn_pile(pile);
}

static caw_coro *frame_at(const void *address, caw_coro *from, const caw_coro *end) {
    for (; from && from != end; from = from->link)
        if (caw__lies_in(address, from, from->type->size))
            return from;
    return NULL;
}

/* Newer holdings belong to deeper frames as a rule, so each search goes on from the last. */
void caw__condemn_chain(caw_coro *leaf, const caw_coro *end) {
    struct caw__holding *pile = NULL, *next = newest_holding();
    caw_coro *cursor = leaf;
    for (struct caw__holding *holding = next; holding && leaf != end; holding = next) {
        next = holding->older;
        caw_coro *owner = frame_at(holding->owner, cursor, end);
        owner = owner ? owner : frame_at(holding->owner, leaf, cursor);
        if (owner) {
            cursor = owner;
            set_aside(holding, &pile);
        }
    }
    condemn_pile(pile);
    while (leaf && leaf != end) {
        caw_coro *caller = leaf->link;
        condemn_frame(leaf);
        leaf = caller;
    }
}

void caw__condemn_below(caw_coro *root, caw_coro *leaf) {
    caw__condemn_chain(leaf, root);
    mark_finished(root);
    caw__condemn_holdings(root, root->type->size, 0);
}

const caw_coro *caw__condemned_frame_at(const void *address) {
    return frame_at(address, caw__thread.caw_condemned_frames, NULL);
}

static const char *address_text(char *end, const void *address) {
    *--end = '\0';
    for (uintptr_t rest = (uintptr_t)address; rest; rest /= 16)
        *--end = "0123456789abcdef"[rest % 16];
    return end;
}

void caw__abandon_region(bool is_whole, const char *catcher) {
    struct caw__region *region = caw__here.host->calls->innermost_region();
    if (is_whole && region->kind == REGION_SHIELD) {
        caw__here.host->calls->shield_leave((struct caw__shield *)region);
        return;
    }
    const char *to = catcher ? "a longjmp to '" : "a longjmp out of an inline run or a poll";
    if (!is_whole)
        FAIL_WITH(to, catcher, catcher ? "'" : "",
                  " crosses the start or the end of a caw_scope or a caw_group");
    const caw_coro *frame = caw__condemned_frame_at(region);
    const char *opener = frame && frame->type->traces
                             ? caw__traced_name(frame->type->traces, frame->type->trace)
                             : NULL;
    char digits[2 * sizeof(uintptr_t) + 1];
    FAIL_WITH(to, catcher, catcher ? "'" : "", " abandons the open ",
              region->kind == REGION_GROUP ? "caw_group" : "caw_scope", " at 0x",
              address_text(digits + sizeof digits, region), opener ? ", in the frame of '" : "",
              opener, opener ? "'" : "");
}

void caw__free_condemned(void) {
    for (struct caw__holding *holding = NULL; (holding = caw__thread.caw_condemned_holdings);) {
        caw__thread.caw_condemned_holdings = holding->older;
        holding->release(holding);
    }
    for (caw_coro *frame = NULL; (frame = caw__thread.caw_condemned_frames);) {
        caw__thread.caw_condemned_frames = frame->link;
        frame->type->release(frame);
    }
}

void caw__end_holdings(struct caw__holdings *holdings) {
    while (holdings->newest)
        caw__unhold(holdings->newest);
}
