/* Appended to stb_image.h and stb_image_write.h: writes a picture in five formats, reads it back.
 */
enum { WIDTH = 61, HEIGHT = 43, CHANNELS = 3 };

static unsigned char file[1 << 18];
static int file_size;

static void collect(void *context, void *data, int size) {
    (void)context;
    memcpy(file + file_size, data, (size_t)size);
    file_size += size;
}

static unsigned digest(const unsigned char *bytes, int count) {
    unsigned hash = 2166136261u;
    for (int i = 0; i < count; i++)
        hash = (hash ^ bytes[i]) * 16777619u;
    return hash;
}

static void read_back(const char *format) {
    printf("%s: %d bytes, %08x\n", format, file_size, digest(file, file_size));
    for (int wanted = 0; wanted <= 4; wanted++) {
        int width = 0, height = 0, channels = 0, size = wanted == 2 ? 30 : file_size;
        stbi_uc *pixels = stbi_load_from_memory(file, size, &width, &height, &channels, wanted);
        int count = width * height * (wanted ? wanted : channels);
        printf("%dx%dx%d %08x\n", width, height, channels,
               pixels && wanted != 2 ? digest(pixels, count) : 0);
        stbi_image_free(pixels);
    }
    file_size = 0;
}

int main(void) {
    static unsigned char picture[WIDTH * HEIGHT * CHANNELS];
    static float light[WIDTH * HEIGHT * CHANNELS];
    for (int i = 0; i < WIDTH * HEIGHT * CHANNELS; i++) {
        picture[i] = (unsigned char)(i / 183 * 5 + i % 183 / 24 * 31 + i % 3 * 70);
        light[i] = (float)picture[i] / 64;
    }
    stbi_write_png_to_func(collect, NULL, WIDTH, HEIGHT, CHANNELS, picture, 0);
    read_back("png");
    stbi_write_jpg_to_func(collect, NULL, WIDTH, HEIGHT, CHANNELS, picture, 80);
    read_back("jpeg");
    stbi_write_bmp_to_func(collect, NULL, WIDTH, HEIGHT, CHANNELS, picture);
    read_back("bmp");
    stbi_write_tga_to_func(collect, NULL, WIDTH, HEIGHT, CHANNELS, picture);
    read_back("tga");
    stbi_write_hdr_to_func(collect, NULL, WIDTH, HEIGHT, CHANNELS, light);
    read_back("hdr");
    return 0;
}
