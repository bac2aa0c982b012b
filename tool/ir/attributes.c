#include "ir/attributes.h"

const struct attribute *attributes_find(const attribute_list *list, enum attribute_role role) {
    each (attribute, *list)
        if (attribute->roles & role)
            return attribute;
    return NULL;
}

const char *attributes_text(struct arena *arena, const attribute_list *list,
                            enum attribute_role role) {
    GString *text = g_string_new(NULL);
    each (attribute, *list)
        if (attribute->roles & role)
            g_string_append_printf(text, "%s ", attribute->text);
    return arena_take(arena, text);
}
