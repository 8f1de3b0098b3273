//! CMake learns about the toolkit from nvcc's verbose output, so two of its probes get an adjusted answer.

use super::command_line::CommandLine;
use crate::port::settings::Settings;

/// What to print in place of nvcc's `output`, if the command is one of those probes.
pub fn adjust_probe_output(output: &str, line: &CommandLine, settings: &Settings) -> Option<String> {
    match line.values("").last()?.rsplit('/').next()? {
        // FindCUDA would go on to use the nvcc under TOP.
        "__cmake_determine_cuda" => {
            let (before, after) = output.split_once("#$ TOP=")?;
            Some(format!("{before}#$ TOP={}\n{}", settings.root, after.split_once('\n')?.1))
        }
        // CMake names this default in every later command. With CUDA 12's, a project that names no
        // architecture is still seen to be old.
        "CMakeCUDACompilerId.cu" if !line.has("-arch") && !line.has("-gencode") => {
            let (before, after) = output.split_once("-arch compute_")?;
            Some(format!("{before}-arch compute_52{}", after.trim_start_matches(char::is_alphanumeric)))
        }
        _ => None,
    }
}
