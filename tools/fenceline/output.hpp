#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace fenceline::command {

class Watchdog;

/// Standard output, or a file that replaces the old one only once it is whole.
class Output {
 public:
  /// An empty path, or "-", is standard output. Throws `Error` if the file cannot be written.
  /// `watchdog` learns of the temporary file.
  explicit Output(std::string path = {}, Watchdog* watchdog = nullptr);
  ~Output();
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;

  /// Throws `Error` if it fails, unless that is because the reader has gone.
  void write(std::string_view text);
  /// Puts the file in place. Without this call, the old file stays.
  void commit();

  [[nodiscard]] bool is_standard() const;
  [[nodiscard]] bool written() const { return written_; }
  /// The reader of a pipe has gone, so there is no point in more work.
  [[nodiscard]] bool closed() const { return closed_; }
  /// It is a terminal, and the user has not turned colour off.
  [[nodiscard]] bool wants_colour() const;

 private:
  void open_temporary(Watchdog* watchdog);
  [[noreturn]] void fail() const;

  std::string path_;
  std::filesystem::path target_;
  std::string temporary_;
  int descriptor_;
  bool written_ = false;
  bool closed_ = false;
};

/// Writes to standard error.
void complain(std::string_view text);

/// Whether `descriptor` is a terminal that understands escape sequences.
bool is_terminal(int descriptor);

}  // namespace fenceline::command
