/* Reads EXR pixels through OpenEXR's C++ interface. Its C interfaces and tinyexr each refuse or
 * misread files that users have: DWA, float B44, decreasing line order, suns above 65504. */
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfPartType.h>
#include <ImfRgbaFile.h>
#include <ImfStandardAttributes.h>
#include <ImfTiledInputPart.h>
#include <ImfVersion.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <exception>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

extern "C" {
#include "formats/exr.h"
}

namespace {

using Imath::Box2i;

class MemoryStream : public Imf::IStream {
  public:
    explicit MemoryStream(const lm_bytes &bytes) : IStream(""), file(bytes) {}
    bool read(char to[], int count) override {
        std::memcpy(to, skip(count), count);
        return position < file.size;
    }
    uint64_t tellg() override {
        return position;
    }
    void seekg(uint64_t to) override {
        position = to;
    }
    const uint8_t *skip(uint64_t count) {
        if (position > file.size || count > file.size - position)
            throw std::runtime_error("it ends early");
        position += count;
        return file.data + position - count;
    }
    uint64_t number(int size) {
        const uint8_t *bytes = skip(size);
        uint64_t value = 0;
        while (size--)
            value = value << 8 | bytes[size];
        return value;
    }
    const char *text() {
        const uint8_t *start = skip(0);
        while (*skip(1)) {
        }
        return reinterpret_cast<const char *>(start);
    }

  private:
    const lm_bytes &file;
    uint64_t position = 0;
};

/* Of most types OpenEXR reads what the type needs, whatever the size says. The rest of a larger one
 * would be taken for further attributes, which nothing has checked. */
void skip_attribute(MemoryStream &stream, int version) {
    const char *type = stream.text();
    uint64_t size = stream.number(4), start = stream.tellg();
    stream.skip(size);
    if (!Imf::Attribute::knownType(type))
        return;
    stream.seekg(start);
    std::unique_ptr<Imf::Attribute> attribute(Imf::Attribute::newAttribute(type));
    attribute->readValueFrom(stream, static_cast<int>(size), version);
    if (stream.tellg() != start + size)
        throw std::runtime_error("an attribute has the wrong size");
}

/* OpenEXR allocates whatever size an attribute claims, so the claims are checked first. Returns
 * where the last chunk of pixels starts. */
uint64_t check_structure(MemoryStream stream) {
    stream.skip(4);
    int version = static_cast<int>(stream.number(4));
    for (bool more = true; more;) {
        for (more = false; *stream.text(); more = Imf::isMultiPart(version))
            skip_attribute(stream, version);
    }
    uint64_t first = UINT64_MAX, last = 0;
    while (stream.tellg() < first) {
        uint64_t offset = stream.number(8);
        if (offset < stream.tellg())
            throw std::runtime_error("some of its pixels were never written");
        first = std::min(first, offset);
        last = std::max(last, offset);
    }
    return last;
}

bool is_deep(const Imf::Header &header) {
    return header.hasType() && Imf::isDeepData(header.type());
}

bool is_tiled(const Imf::Header &header) {
    return header.hasType() ? Imf::isTiled(header.type()) : header.hasTileDescription();
}

/* Finds a cut even in a part or a mip level that is not read. */
void check_last_chunk(MemoryStream stream, uint64_t start, const Imf::MultiPartInputFile &input) {
    stream.seekg(start);
    uint64_t part = Imf::isMultiPart(input.version()) ? stream.number(4) : 0;
    if (part >= static_cast<uint64_t>(input.parts()))
        throw std::runtime_error("a chunk belongs to no part");
    const Imf::Header &header = input.header(static_cast<int>(part));
    stream.skip(is_tiled(header) ? 16 : 4);
    if (!is_deep(header))
        stream.skip(stream.number(4));
}

struct Layer {
    int part = 0, rank = 0;
    std::string name;
    std::vector<std::string> channels; /* colour, then alpha if there is one */
    bool chroma = false;
};

std::string upper(std::string text) {
    for (char &c : text)
        c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
    return text;
}

/* `channels` maps the last word of each name, in capitals, to the whole name. Colour outranks grey,
 * which outranks a lone channel; within each, the main layer outranks a renderer's other passes. */
Layer describe(const std::string &name, std::map<std::string, std::string> channels) {
    static const std::vector<std::vector<std::string>> kinds = {
        {"R", "G", "B"},   {"RED", "GREEN", "BLUE"},
        {"Y", "RY", "BY"}, {"X", "Y", "Z"},
        {"R", "G"},        {"Y"}};
    Layer layer;
    layer.name = name;
    auto has = [&](const std::string &word) { return channels.count(word) != 0; };
    auto kind = std::find_if(kinds.begin(), kinds.end(), [&](const auto &words) {
        return std::all_of(words.begin(), words.end(), has);
    });
    std::string alpha = has("A") ? channels["A"] : has("ALPHA") ? channels["ALPHA"] : "";
    if (kind != kinds.end()) {
        for (const std::string &word : *kind)
            layer.channels.push_back(channels[word]);
        /* OpenEXR fills a channel that the file lacks with zeros. */
        if (kind->size() == 2)
            layer.channels.push_back(name + ".B");
        layer.chroma = kind->back() == "BY";
    } else {
        auto other = std::find_if(channels.begin(), channels.end(),
                                  [&](const auto &entry) { return entry.second != alpha; });
        layer.channels.push_back(other == channels.end() ? alpha : other->second);
    }
    if (!alpha.empty() && alpha != layer.channels[0])
        layer.channels.push_back(alpha);

    std::string pass = upper(name.substr(name.rfind('.') + 1));
    bool main = pass == "COMBINED" || pass == "RGBA" || pass == "RGB" || pass == "BEAUTY";
    int colour = kind == kinds.end() ? 0 : kind - kinds.begin() < 3 ? 2 : 1;
    layer.rank = 1 + 3 * colour + (name.empty() ? 2 : main);
    return layer;
}

Layer choose_layer(const Imf::MultiPartInputFile &input) {
    Layer best;
    for (int part = 0; part < input.parts(); part++) {
        const Imf::Header &header = input.header(part);
        if (is_deep(header))
            continue;
        std::map<std::string, std::map<std::string, std::string>> layers;
        for (auto at = header.channels().begin(); at != header.channels().end(); ++at) {
            std::string name = at.name();
            size_t dot = name.rfind('.');
            layers[name.substr(0, dot == name.npos ? 0 : dot)][upper(name.substr(dot + 1))] = name;
        }
        for (const auto &[name, channels] : layers) {
            Layer layer = describe(name, channels);
            layer.part = part;
            if (layer.rank > best.rank)
                best = layer;
        }
    }
    return best;
}

/* Reads one of `bands` bands of rows. */
void read_band(MemoryStream stream, const Layer &layer, int band, int bands, lm_image *image) {
    Imf::MultiPartInputFile input(stream, 0, false);
    const Imf::Header &header = input.header(layer.part);
    const Box2i &window = header.dataWindow();
    size_t step = sizeof(float) * image->channels;
    Imf::FrameBuffer frame;
    for (int c = 0; c < image->channels; c++)
        frame.insert(layer.channels[c], Imf::Slice::Make(Imf::FLOAT, image->pixels + c, window,
                                                         step, step * image->width));
    if (is_tiled(header)) {
        Imf::TiledInputPart part(input, layer.part);
        part.setFrameBuffer(frame);
        int first = part.numYTiles() * band / bands, end = part.numYTiles() * (band + 1) / bands;
        if (first < end)
            part.readTiles(0, part.numXTiles() - 1, first, end - 1);
    } else {
        Imf::InputPart part(input, layer.part);
        part.setFrameBuffer(frame);
        part.readPixels(window.min.y + image->height * band / bands,
                        window.min.y + image->height * (band + 1) / bands - 1);
    }
}

/* OpenEXR's own thread pool is global and does not survive a fork, so each thread opens the file.
 */
void read_channels(const lm_bytes &file, const Layer &layer, int threads, lm_image *image) {
    const int tallest_chunk = 256;
    int bands = std::max(std::min(threads, image->height / tallest_chunk), 1);
    std::vector<std::exception_ptr> failures(bands);
#pragma omp parallel for num_threads(bands)
    for (int band = 0; band < bands; band++)
        try {
            read_band(MemoryStream(file), layer, band, bands, image);
        } catch (...) {
            failures[band] = std::current_exception();
        }
    for (const std::exception_ptr &failure : failures)
        if (failure)
            std::rethrow_exception(failure);
}

/* Only the RGBA interface rebuilds colour from subsampled chroma. Such files are always half. */
void read_chroma(MemoryStream stream, const Layer &layer, lm_image *image) {
    Imf::RgbaInputFile input(stream, layer.name, 0);
    const Box2i &window = input.dataWindow();
    std::vector<Imf::Rgba> row(image->width);
    input.setFrameBuffer(row.data() - window.min.x, 1, 0);
    for (int y = 0; y < image->height; y++) {
        input.readPixels(window.min.y + y);
        for (int x = 0; x < image->width; x++) {
            const float pixel[] = {row[x].r, row[x].g, row[x].b, row[x].a};
            std::copy_n(pixel, image->channels, lm_image_at(image, x, y));
        }
    }
}

lm_exr_tags read_tags(const Imf::Header &header) {
    lm_exr_tags tags = {};
    if (Imf::hasChromaticities(header)) {
        const Imf::Chromaticities &c = Imf::chromaticities(header);
        tags.primaries = {{{c.red.x, c.red.y},
                           {c.green.x, c.green.y},
                           {c.blue.x, c.blue.y},
                           {c.white.x, c.white.y}}};
    }
    if (Imf::hasEnvmap(header))
        tags.map = Imf::envmap(header) == Imf::ENVMAP_CUBE ? tags.LM_EXR_CUBE : tags.LM_EXR_LATLONG;
    return tags;
}

int64_t width_of(const Box2i &window) {
    return int64_t{window.max.x} - window.min.x + 1;
}

int64_t height_of(const Box2i &window) {
    return int64_t{window.max.y} - window.min.y + 1;
}

/* Crops the data window to the display window, and pads it with zeros. */
lm_status show(const lm_bytes *file, const Box2i &data, const Box2i &display, lm_image *image,
               lm_error *err) {
    LM_AUTO(lm_image) stored = lm_image_take(image);
    LM_TRY(lm_codec_check_size(file, width_of(display), height_of(display), err));
    LM_TRY(lm_image_create(image, width_of(display), height_of(display), stored.channels, err));
    std::fill_n(image->pixels, lm_image_values(image), 0.0F);
    int left = std::max(data.min.x, display.min.x), right = std::min(data.max.x, display.max.x);
    int top = std::max(data.min.y, display.min.y), bottom = std::min(data.max.y, display.max.y);
    for (int y = top; left <= right && y <= bottom; y++)
        std::copy_n(lm_image_at(&stored, left - data.min.x, y - data.min.y),
                    (right - left + 1) * stored.channels,
                    lm_image_at(image, left - display.min.x, y - display.min.y));
    return LM_OK;
}

lm_status read_file(const lm_bytes *file, const lm_read_options *options, lm_image *image,
                    lm_exr_tags *tags, lm_error *err) {
    MemoryStream stream(*file);
    uint64_t last_chunk = check_structure(MemoryStream(*file));
    Imf::MultiPartInputFile input(stream, 0, false);
    check_last_chunk(MemoryStream(*file), last_chunk, input);
    Layer layer = choose_layer(input);
    if (layer.channels.empty())
        return LM_FAIL(err, LM_BAD_DATA, "it holds no flat image; flatten its deep data first");

    const Imf::Header &header = input.header(layer.part);
    const Box2i &data = header.dataWindow(), &display = header.displayWindow();
    *tags = read_tags(header);
    LM_TRY(lm_codec_create(file, options, width_of(data), height_of(data),
                           static_cast<int>(layer.channels.size()), image, err));
    if (layer.chroma && layer.part == 0)
        read_chroma(MemoryStream(*file), layer, image);
    else if (layer.chroma)
        return LM_FAIL(err, LM_BAD_DATA, "only its first part may hold chroma; save it as RGB");
    else
        read_channels(*file, layer, options->threads, image);
    return tags->map || data == display ? LM_OK : show(file, data, display, image, err);
}

} // namespace

lm_status lm_exr_read_pixels(const lm_bytes *file, const lm_read_options *options, lm_image *image,
                             lm_exr_tags *tags, lm_error *err) {
    [[maybe_unused]] static const bool limited = [] {
        Imf::staticInitialize();
        Imf::Header::setMaxImageSize(LM_IMAGE_MAX_SIDE, LM_IMAGE_MAX_SIDE);
        Imf::Header::setMaxTileSize(LM_IMAGE_MAX_SIDE, LM_IMAGE_MAX_SIDE);
        return true;
    }();
    try {
        return read_file(file, options, image, tags, err);
    } catch (const std::bad_alloc &) {
        return LM_FAIL_MEMORY(err);
    } catch (const std::exception &problem) {
        /* OpenEXR's messages open with the stream's name, which is empty. */
        const char *cause = std::strstr(problem.what(), "\"\". ");
        return LM_FAIL_DAMAGED(err, cause ? cause + 4 : problem.what());
    }
}
