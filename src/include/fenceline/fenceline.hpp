#pragma once

/// The whole of fenceline's interface.
///
///     const auto test = fenceline::Test::load("mp.litmus");
///     const fenceline::Result result = fenceline::check(test, fenceline::Model::builtin("cpp20"));
///     std::cout << fenceline::to_text(result);

#include <fenceline/builder.hpp>
#include <fenceline/check.hpp>
#include <fenceline/compare.hpp>
#include <fenceline/contrast.hpp>
#include <fenceline/error.hpp>
#include <fenceline/explain.hpp>
#include <fenceline/fix.hpp>
#include <fenceline/model.hpp>
#include <fenceline/options.hpp>
#include <fenceline/portability.hpp>
#include <fenceline/refines.hpp>
#include <fenceline/report.hpp>
#include <fenceline/result.hpp>
#include <fenceline/suggest.hpp>
#include <fenceline/test.hpp>
#include <fenceline/translate.hpp>
#include <fenceline/witness.hpp>
