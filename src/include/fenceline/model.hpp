#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace fenceline {

namespace cat {
struct Model;
}

struct ModelOptions {
  /// The names that make `if "name"` true in the cat file.
  std::vector<std::string> variants;
  /// Searched by `include`, after the including file's folder and before the built-in models.
  std::vector<std::filesystem::path> include_folders;
  /// A bell file, which is read before a model that is not built in. Without one, it is any file beside the
  /// model with the same name and the extension `.bell`.
  std::filesystem::path bell;
};

/// A memory model, read from the cat language. An immutable value that is cheap to copy and that threads
/// may share.
class Model {
 public:
  /// All three throw `Error`, with a position where there is one.
  static Model builtin(std::string_view name, const ModelOptions& options = {});
  static Model load(const std::filesystem::path& path, const ModelOptions& options = {});
  static Model parse(std::string_view text, const ModelOptions& options = {});

  /// The built-in models, strongest first within each family, and the cat text of one.
  static std::vector<std::string> builtin_names();
  static std::string_view builtin_text(std::string_view name);
  /// The same as one file, with the text of what it includes.
  static std::string builtin_text_with_includes(std::string_view name);

  /// The files on disk that it was read from: its own, then those that it includes.
  [[nodiscard]] std::vector<std::filesystem::path> files() const;
  /// The built-in name, or the path as given.
  [[nodiscard]] const std::string& name() const;
  /// The title on the file's first line.
  [[nodiscard]] const std::string& title() const;
  /// The flags that the model can raise. Each is a question.
  [[nodiscard]] std::vector<std::string> flags() const;
  /// The variants that the file tests for.
  [[nodiscard]] std::vector<std::string> variants() const;

  /// For the library's own use: `cat::Model` is not a public type.
  [[nodiscard]] const cat::Model& compiled() const { return *model_; }

 private:
  explicit Model(std::shared_ptr<const cat::Model> model) : model_(std::move(model)) {}
  std::shared_ptr<const cat::Model> model_;
};

}  // namespace fenceline
