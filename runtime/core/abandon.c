/* Condemning and freeing the frames that a longjmp abandons. None of their code runs. */
#include "nest.h"

static CAW__PER_THREAD struct {
    caw_coro *frames;              /* through `link` */
    struct caw__holding *holdings; /* through `older` */
} condemned;

static void finish(caw_coro *frame) {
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
    finish(frame);
    if (frame->flags & CAW__ON_HEAP) {
        frame->link = condemned.frames;
        condemned.frames = frame;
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
        set_aside(holding, &condemned.holdings);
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
    finish(root);
    caw__condemn_holdings(root, root->type->size, 0);
}

const caw_coro *caw__condemned_frame_at(const void *address) {
    return frame_at(address, condemned.frames, NULL);
}

void caw__free_condemned(void) {
    for (struct caw__holding *holding = NULL; (holding = condemned.holdings);) {
        condemned.holdings = holding->older;
        holding->release(holding);
    }
    for (caw_coro *frame = NULL; (frame = condemned.frames);) {
        condemned.frames = frame->link;
        frame->type->release(frame);
    }
}

void caw__end_holdings(struct caw__holdings *holdings) {
    while (holdings->newest)
        caw__unhold(holdings->newest);
}
