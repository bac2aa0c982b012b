/* Appended to lz4.c: compresses and restores data of several kinds, whole and as a stream. */
#include <stdio.h>

enum { SIZE = 90000, BLOCK = 7000 };

static char plain[SIZE], packed[LZ4_COMPRESSBOUND(SIZE)], restored[SIZE];

static void invent(unsigned variety) {
    unsigned seed = variety;
    for (int i = 0; i < SIZE; i++) {
        seed = seed * 1103515245u + 12345u;
        plain[i] =
            i > 300 && (seed >> 28) ? plain[i - 1 - i / 50 % 290] : (char)((seed >> 16) % variety);
    }
}

static void stream(void) {
    LZ4_stream_t *writer = LZ4_createStream();
    LZ4_streamDecode_t *reader = LZ4_createStreamDecode();
    for (int at = 0; at + BLOCK <= SIZE; at += BLOCK) {
        int size = LZ4_compress_fast_continue(writer, plain + at, packed, BLOCK, sizeof packed, 1);
        int back = LZ4_decompress_safe_continue(reader, packed, restored + at, size, BLOCK);
        printf("%d %d %d\n", size, back, memcmp(plain + at, restored + at, BLOCK));
    }
    LZ4_freeStream(writer);
    LZ4_freeStreamDecode(reader);
}

int main(void) {
    for (unsigned variety = 2; variety < 300; variety *= 3) {
        invent(variety);
        int size = LZ4_compress_fast(plain, packed, SIZE, sizeof packed, (int)variety % 5);
        int back = LZ4_decompress_safe(packed, restored, size, SIZE);
        printf("%d %d %d\n", size, back, memcmp(plain, restored, SIZE));
        printf("%d\n", LZ4_decompress_safe_partial(packed, restored, size, 1000, SIZE));
        printf("%d\n", LZ4_decompress_safe(packed, restored, size - 3, SIZE));
        int taken = SIZE;
        size = LZ4_compress_destSize(plain, packed, &taken, 2000);
        printf("%d %d\n", size, taken);
        stream();
    }
    return 0;
}
