/* Appended to cJSON.c: builds random documents, and prints, parses, edits and compares them. */
static unsigned seed = 1;

static unsigned draw(unsigned below) {
    seed = seed * 1103515245u + 12345u;
    return (seed >> 16) % below;
}

static cJSON *invent(int depth) {
    static const char *const words[] = {"", "plain", "quo\"te", "tab\t\n", "\xc3\xa9\xe2\x82\xac"};
    unsigned kind = draw(depth > 0 ? 7 : 4);
    if (kind == 0)
        return draw(2) ? cJSON_CreateNull() : cJSON_CreateBool((cJSON_bool)draw(2));
    if (kind == 1)
        return cJSON_CreateString(words[draw(5)]);
    if (kind < 4)
        return cJSON_CreateNumber((double)draw(30000) / (kind == 2 ? 1 : -64));
    cJSON *holder = kind == 4 ? cJSON_CreateArray() : cJSON_CreateObject();
    for (unsigned count = draw(6); count; count--) {
        char key[16];
        snprintf(key, sizeof key, "key%u", count);
        cJSON *item = invent(depth - 1);
        if (kind == 4)
            cJSON_AddItemToArray(holder, item);
        else
            cJSON_AddItemToObject(holder, key, item);
    }
    return holder;
}

int main(void) {
    for (int round = 0; round < 300; round++) {
        cJSON *first = invent(4);
        char *text = cJSON_Print(first);
        cJSON *second = cJSON_Parse(text);
        cJSON *third = cJSON_Duplicate(second, 1);
        cJSON_DeleteItemFromObject(third, "key2");
        int same = cJSON_Compare(first, second, 1), still = cJSON_Compare(first, third, 0);
        cJSON_Minify(text);
        printf("%d %d %s\n", same, still, text);
        text[draw((unsigned)strlen(text))] = "{]\\\"u,"[draw(6)];
        cJSON *broken = cJSON_Parse(text);
        printf("%ld\n", broken ? -1L : (long)(cJSON_GetErrorPtr() - text));
        cJSON_Delete(broken);
        cJSON_Delete(first);
        cJSON_Delete(second);
        cJSON_Delete(third);
        free(text);
    }
    return 0;
}
