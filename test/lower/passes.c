// RUN: %cawait --dump-after=parse %s -o %t 2>&1 | FileCheck %s --check-prefix=PARSE
// RUN: %cawait --dump-after=lower %s -o %t 2>&1 | FileCheck %s --check-prefix=LOWER
// RUN: %cawait --dump-after=flow %s -o %t 2>&1 | FileCheck %s --check-prefix=FLOW
// RUN: %cawait --dump-after=liveness %s -o %t 2>&1 | FileCheck %s --check-prefix=LIVE
// RUN: %cawait --dump-after=layout %s -o %t 2>&1 | FileCheck %s --check-prefix=LAYOUT
// RUN: %cawait cc --dump-after plan -c %s -o %t 2>&1 | FileCheck %s --check-prefix=PLAN
// RUN: not %cawait --dump-after=nothing %s 2>&1 | FileCheck %s --check-prefix=UNKNOWN

/* What each pass finds out about one coroutine. */
#include <cawait/keywords.h>

async int elsewhere(int value);
int use(const void *address);

async int sample(int fixed, int changing) {
    struct local {
        int member;
    } object = {fixed};
    changing += use(&object) + await elsewhere(1);
    {
        char block[8] = "";
        await elsewhere(use(block));
    }
    return fixed + changing;
}

// PARSE-LABEL: sample after parse:
// PARSE: fixed: int{{$}}
// PARSE: changing: int modified
// PARSE: object: struct local escapes
// PARSE: update rewritten
// PARSE-NEXT: variable changing @
// PARSE-NEXT: operator rewritten
// PARSE-NEXT: call @
// PARSE: await rewritten

// LOWER: +declarator caw_operand1
// LOWER-NEXT: call @
// LOWER: +declarator caw_result2
// LOWER-NEXT: +suspend 1
// LOWER: update rewritten
// LOWER-NOT: await

// FLOW: 0: state 0 -> 1
// FLOW: writes caw_operand1
// FLOW: state 1
// FLOW-NEXT: writes caw_result2
// FLOW: reads caw_operand1
// FLOW: returns{{$}}

// LIVE: fixed: stored once
// LIVE: changing: saved
// LIVE: object: resident, escaping
// LIVE: state 0 @{{[0-9]+}} saves: fixed changing{{$}}
// LIVE: state 1 @{{[0-9]+}} saves: fixed changing caw_operand1{{$}}

// LAYOUT: object: struct local
// LAYOUT-NEXT: either
// LAYOUT: caw_operand1: int
// LAYOUT: {{^ *}}or
// LAYOUT-NEXT: block: char[8]

// PLAN: hoists local as sample_co_local1_local
// PLAN: declares elsewhere_co_make

// UNKNOWN: there is no pass 'nothing'; the passes are parse, lower, flow, liveness, layout, plan
