#include "app/cli/heat_map.hpp"

#include "app/align/cigar.hpp"
#include "base/text.hpp"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <cairo.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iomanip>
#include <memory>

namespace softsw::cli {
namespace {

using Surface = std::unique_ptr<cairo_surface_t, decltype(&cairo_surface_destroy)>;
using Colour = std::array<double, 3>;

// In pixels.
constexpr int longest_side = 600;
constexpr int shortest_side = 300;
constexpr int left = 95;
constexpr int top = 45;
constexpr int right_margin = 135;
constexpr int bottom_margin = 65;

constexpr Colour white{1, 1, 1};
constexpr Colour black{0.1, 0.1, 0.1};
constexpr Colour orange{0.93, 0.5, 0.1};

/// The square root lets faint alternatives show.
double shade_of(double probability) { return std::sqrt(std::clamp(probability, 0.0, 1.0)); }

Colour colour_of(double shade) {
  constexpr std::array<Colour, 3> stops{white, Colour{0.35, 0.63, 0.82}, Colour{0.02, 0.1, 0.35}};
  const int stop = shade < 0.5 ? 0 : 1;
  const double part = 2 * shade - stop;
  Colour colour{};
  for (int k = 0; k < 3; ++k) colour[k] = (1 - part) * stops[stop][k] + part * stops[stop + 1][k];
  return colour;
}

/// 1, 2 or 5 times a power of ten, at least 70 pixels apart.
std::int64_t tick_step(std::int64_t length, int pixels) {
  for (std::int64_t power = 1;; power *= 10) {
    for (const int factor : {1, 2, 5}) {
      if (factor * power * pixels >= 70 * length) return factor * power;
    }
  }
}

class HeatMap {
 public:
  HeatMap(const align::RecordPair& pair, const align::Aligned& aligned, PlotFormat format)
      : format_(format),
        pair_(pair),
        aligned_(aligned),
        rows_(pair.query->length),
        columns_(pair.target->length),
        width_(pixels_for(columns_)),
        height_(pixels_for(rows_)),
        surface_(new_page(left + width_ + right_margin, top + height_ + bottom_margin)),
        owner_(cairo_create(surface_.get()), cairo_destroy),
        pen_(owner_.get()) {}

  std::string drawn() {
    set_colour(white);
    cairo_paint(pen_);
    cairo_select_font_face(pen_, "sans-serif", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(pen_, 14);
    cairo_translate(pen_, left, top);
    if (rows_ > 0 && columns_ > 0) {
      for (const align::StrandHit& hit : aligned_.hits) draw_path(hit);
      draw_posterior();
    }
    draw_axes();
    draw_scale();
    draw_title();

    check(cairo_status(pen_));
    if (format_ == PlotFormat::png)
      check(cairo_surface_write_to_png_stream(surface_.get(), append, &bytes_));
    cairo_surface_finish(surface_.get());
    check(cairo_surface_status(surface_.get()));
    return bytes_;
  }

 private:
  static cairo_status_t append(void* to, const unsigned char* data, unsigned length) {
    static_cast<std::string*>(to)->append(reinterpret_cast<const char*>(data), length);
    return CAIRO_STATUS_SUCCESS;
  }

  Surface new_page(int width, int height) {
    if (format_ == PlotFormat::png) return new_surface(width, height);
    const auto create = format_ == PlotFormat::svg ? cairo_svg_surface_create_for_stream
                                                   : cairo_pdf_surface_create_for_stream;
    return {create(append, &bytes_, width, height), cairo_surface_destroy};
  }

  static void check(cairo_status_t status) {
    if (status == CAIRO_STATUS_SUCCESS) return;
    refuse("cannot draw the plot: ", cairo_status_to_string(status));
  }

  static Surface new_surface(int width, int height) {
    Surface surface(cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height),
                    cairo_surface_destroy);
    check(cairo_surface_status(surface.get()));
    return surface;
  }

  [[nodiscard]] int pixels_for(std::int64_t length) const {
    return std::max(shortest_side,
                    int(longest_side * length / std::max<std::int64_t>({rows_, columns_, 1})));
  }

  [[nodiscard]] double x_of(double column) const { return column * width_ / double(columns_); }
  [[nodiscard]] double y_of(double row) const { return row * height_ / double(rows_); }

  void set_colour(const Colour& colour) {
    cairo_set_source_rgb(pen_, colour[0], colour[1], colour[2]);
  }

  void stroke(const Colour& colour, double width) {
    set_colour(colour);
    cairo_set_line_width(pen_, width);
    cairo_stroke_preserve(pen_);
  }

  void line(double x, double y, double dx, double dy) {
    cairo_move_to(pen_, x, y);
    cairo_rel_line_to(pen_, dx, dy);
  }

  [[nodiscard]] double width_of(const std::string& words) const {
    cairo_text_extents_t extents;
    cairo_text_extents(pen_, words.c_str(), &extents);
    return extents.x_advance;
  }

  /// `anchor` is the part of the text that comes before (x, y).
  void text(const std::string& words, double x, double y, double anchor, bool is_upright = false) {
    cairo_save(pen_);
    set_colour(black);
    cairo_translate(pen_, x, y);
    if (is_upright) cairo_rotate(pen_, -M_PI / 2);
    cairo_move_to(pen_, -anchor * width_of(words), 5);
    cairo_show_text(pen_, words.c_str());
    cairo_new_path(pen_);
    cairo_restore(pen_);
  }

  [[nodiscard]] std::string shortened(const std::string& name, double room) const {
    std::size_t end = std::min<std::size_t>(name.size(), 200);
    const auto cut = [&] { return end == name.size() ? name : name.substr(0, end) + "..."; };
    while (end > 0 && ((name[end] & 0xC0) == 0x80 || width_of(cut()) > room)) --end;
    return cut();
  }

  /// As two rails, so that the cells between them stay visible.
  void outline(double width) {
    cairo_set_line_join(pen_, CAIRO_LINE_JOIN_ROUND);
    cairo_set_line_cap(pen_, CAIRO_LINE_CAP_ROUND);
    stroke(orange, width + 2.5);
    stroke(white, width);
    cairo_new_path(pen_);
  }

  void draw_path(const align::StrandHit& hit) {
    cairo_save(pen_);
    cairo_rectangle(pen_, 0, 0, width_, height_);
    cairo_clip(pen_);
    align::for_each_step(hit, [&](char step, std::int64_t row, std::int64_t column) {
      const double x = x_of(double(column) + (step == 'I' ? -0.5 : 0.5));
      const double down = double(row) + (step == 'D' ? -0.5 : 0.5);
      const double y = y_of(hit.is_reverse ? double(rows_) - down : down);
      if (cairo_has_current_point(pen_) == 0) cairo_move_to(pen_, x, y);
      cairo_line_to(pen_, x, y);
    });
    outline(1.42 * std::min(x_of(1), y_of(1)) + 5);
    cairo_restore(pen_);
  }

  /// A pixel that covers several cells shows the most probable.
  void draw_posterior() {
    const Surface image = new_surface(width_, height_);
    unsigned char* data = cairo_image_surface_get_data(image.get());
    const auto cells_of = [](int pixel, std::int64_t length, int pixels) {
      const std::int64_t first = pixel * length / pixels;
      return std::pair(first, std::max(first + 1, (pixel + 1) * length / pixels));
    };
    for (int y = 0; y < height_; ++y) {
      auto* pixels =
          reinterpret_cast<std::uint32_t*>(data + y * cairo_image_surface_get_stride(image.get()));
      const auto [first_row, end_row] = cells_of(y, rows_, height_);
      for (int x = 0; x < width_; ++x) {
        const auto [first, end] = cells_of(x, columns_, width_);
        float most = 0;
        for (std::int64_t row = first_row; row < end_row; ++row) {
          const float* cells = aligned_.posterior.data() + row * columns_;
          most = std::max(most, *std::max_element(cells + first, cells + end));
        }
        pixels[x] = 0;
        for (const double part : colour_of(shade_of(most)))
          pixels[x] = pixels[x] << 8 | std::lround(255 * part);
      }
    }
    cairo_surface_mark_dirty(image.get());
    cairo_save(pen_);
    cairo_set_operator(pen_, CAIRO_OPERATOR_MULTIPLY);
    cairo_set_source_surface(pen_, image.get(), 0, 0);
    cairo_pattern_set_filter(cairo_get_source(pen_), CAIRO_FILTER_NEAREST);
    cairo_paint(pen_);
    cairo_restore(pen_);
  }

  void draw_axes() {
    const auto each_tick = [](std::int64_t length, int pixels, const auto& draw) {
      const std::int64_t step = tick_step(length, pixels);
      for (std::int64_t place = 1; place <= length; place = (place / step + 1) * step) {
        draw(std::to_string(place),
             std::floor((double(place) - 0.5) * pixels / double(length)) + 0.5);
      }
    };
    each_tick(columns_, width_, [&](const std::string& label, double x) {
      text(label, x, height_ + 18, 0.5);
      tick(x, height_, 0, 6);
    });
    each_tick(rows_, height_, [&](const std::string& label, double y) {
      text(label, -10, y, 1);
      tick(0, y, -6, 0);
    });
    frame(0, width_);
    text("target: " + shortened(pair_.target->name, width_ - 60), width_ / 2.0, height_ + 45, 0.5);
    text("query: " + shortened(pair_.query->name, height_ - 60), -75, height_ / 2.0, 0.5, true);
  }

  void tick(double x, double y, double dx, double dy) {
    line(x, y, dx, dy);
    stroke(black, 1);
    cairo_new_path(pen_);
  }

  void frame(double x, double width) {
    cairo_rectangle(pen_, x - 0.5, -0.5, width + 1, height_ + 1);
    stroke(black, 1);
    cairo_new_path(pen_);
  }

  void draw_scale() {
    const double x = width_ + 25;
    constexpr double bar = 18;
    for (int y = 0; y < height_; ++y) {
      set_colour(colour_of(1 - (y + 0.5) / height_));
      cairo_rectangle(pen_, x, y, bar, 1);
      cairo_fill(pen_);
    }
    frame(x, bar);
    for (const char* label : {"0", "0.01", "0.1", "0.25", "0.5", "0.75", "1"}) {
      const double y = std::round((height_ + 1) * (1 - shade_of(std::stod(label)))) - 0.5;
      tick(x + bar, y, 5, 0);
      text(label, x + bar + 9, y, 0);
    }
    text("probability of a match", x + bar + 65, height_ / 2.0, 0.5, true);
  }

  void draw_title() {
    text(joined("score ", aligned_.score, ", confidence ", std::fixed, std::setprecision(2),
                aligned_.hits.front().confidence),
         0, -22, 0);
    line(width_ + 5, -22, 22, 0);
    outline(7);
    text("alignment", width_ + 40, -22, 0);
  }

  PlotFormat format_;
  std::string bytes_;
  const align::RecordPair& pair_;
  const align::Aligned& aligned_;
  std::int64_t rows_;
  std::int64_t columns_;
  int width_;
  int height_;
  Surface surface_;
  std::unique_ptr<cairo_t, decltype(&cairo_destroy)> owner_;
  cairo_t* pen_;
};

}  // namespace

std::string draw_heat_map(const align::RecordPair& pair, const align::Aligned& aligned,
                          PlotFormat format) {
  return HeatMap(pair, aligned, format).drawn();
}

}  // namespace softsw::cli
