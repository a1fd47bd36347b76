#include "progress_bar.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <condition_variable>
#include <utility>

#include "output.hpp"

namespace fenceline::command {
namespace {

constexpr std::string_view erase_line = "\r\x1b[K";

std::size_t terminal_columns() {
  constexpr std::size_t usual = 80;
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : usual;
}

/// "48", "5.2k" or "1.3M".
std::string rounded(double number) {
  constexpr std::array units = {"", "k", "M", "G", "T"};
  std::size_t unit = 0;
  double scaled = number;
  for (; scaled >= 999.5 && unit + 1 < units.size(); ++unit) scaled /= 1000;
  if (scaled >= 999.5) return fmt::format("{:.0e}", number);
  return fmt::format("{:.{}f}{}", scaled, unit > 0 && scaled < 10 ? 1 : 0, units[unit]);
}

std::string describe_search(const Progress& progress) {
  const auto done = static_cast<double>(progress.executions);
  const std::string total =
      progress.estimated_executions > done ? " of roughly " + rounded(progress.estimated_executions) : "";
  return fmt::format("{}{} executions, {} a second", rounded(done), total,
                     rounded(done / std::max(progress.seconds, 1e-3)));
}

}  // namespace

ProgressBar::ProgressBar(std::size_t tests) : tests_(tests) {
  if (is_terminal(STDERR_FILENO)) painter_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

ProgressBar::~ProgressBar() {
  painter_ = {};
  hide().unlock();
}

std::function<void(const Progress&)> ProgressBar::listener() {
  if (!painter_.joinable()) return {};
  return [this](const Progress& progress) {
    const std::scoped_lock lock(mutex_);
    activity_ = progress.question;
    if (progress.executions > 0) activity_ += ": " + describe_search(progress);
    if (progress.events > 0) activity_ += fmt::format(": {} events", progress.events);
    if (progress.states > 1) activity_ += fmt::format(", {} states", progress.states);
  };
}

std::unique_lock<std::mutex> ProgressBar::hide() {
  std::unique_lock lock(mutex_);
  if (std::exchange(visible_, false)) complain(erase_line);
  return lock;
}

void ProgressBar::run(const std::stop_token& stop) {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  std::condition_variable_any sleep;
  std::unique_lock lock(mutex_);
  for (auto pause = 500ms; !sleep.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); });
       pause = 100ms) {
    const std::string text = line((std::chrono::steady_clock::now() - start) / 1s);
    complain(fmt::format("{}{}", erase_line, text.substr(0, terminal_columns() - 1)));
    visible_ = true;
  }
}

std::string ProgressBar::line(long seconds) const {
  constexpr std::size_t cells = 24;
  if (tests_ <= 1) return fmt::format("{} s  {}", seconds, activity_);
  const std::size_t done = done_;
  return fmt::format("[{:<{}}] {}/{}  {} s  {}", std::string(done * cells / tests_, '#'), cells, done, tests_,
                     seconds, activity_);
}

}  // namespace fenceline::command
