//! CMake learns about the toolkit from nvcc's verbose output, so two of its probes get an adjusted answer.

use super::architectures;
use super::command_line::CommandLine;
use crate::port::process::file_name;
use crate::port::settings::Settings;

/// What to print in place of nvcc's `output`, if the command is one of those probes.
pub fn adjust_probe_output(output: &str, line: &CommandLine, settings: &Settings) -> Option<String> {
    match file_name(line.paths("").last()?).as_str() {
        // FindCUDA would go on to use the nvcc under TOP.
        "__cmake_determine_cuda" => {
            let (before, after) = output.split_once("#$ TOP=")?;
            Some(format!("{before}#$ TOP={}\n{}", settings.root.display(), after.split_once('\n')?.1))
        }
        // CMake expects to see the architectures that it asked for. If there are none, it names the default
        // in every later command.
        "CMakeCUDACompilerId.cu" => {
            let asked = architectures::asked_for(line).unwrap_or(vec![architectures::CMAKES_DEFAULT]);
            let claimed: String = asked.iter().map(|number| format!("#$ -arch compute_{number}\n")).collect();
            let output = with_our_linker(output, settings);
            Some(if asked.is_empty() {
                output
            } else {
                output.replace("-arch compute_", "-arch=compute_") + &claimed
            })
        }
        _ => None,
    }
}

/// CMake links with the host compiler that it sees nvcc run.
fn with_our_linker(output: &str, settings: &Settings) -> String {
    let bin = settings.root.join("bin");
    let mut output = output.replace("#$ PATH=", &format!("#$ PATH={}:", bin.display()));
    for (name, real) in &settings.choices.programs {
        let as_nvcc_prints = format!("#$ \"{}\"/{name} ", real.parent().unwrap_or(real).display());
        output = output.replace(&as_nvcc_prints, &format!("#$ {} ", settings.program(name).display()));
    }
    output
}
