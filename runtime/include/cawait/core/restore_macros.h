/* Undoes hide_macros.h. Part of <cawait/core.h> and <cawait/runtime.h>. */
#pragma pop_macro("head")
#pragma pop_macro("frame")
#pragma pop_macro("result")
#pragma pop_macro("dest")
#pragma pop_macro("state")
#pragma pop_macro("out")
