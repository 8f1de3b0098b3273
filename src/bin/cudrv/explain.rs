//! `cudrv explain`.

use cudrv_sys::__internal::driver;
use cudrv_sys::__internal::error::{Error, known_codes, printable};
use cudrv_sys::CUresult;

use crate::{Outcome, diagnosis};

#[derive(clap::Args)]
pub struct Options {
    /// A number such as 700, or a name such as CUDA_ERROR_ILLEGAL_ADDRESS or illegal_address
    #[arg(value_parser = parse_code)]
    code: CUresult,
}

pub fn run(options: &Options) -> Outcome {
    let words = driver::describe(options.code);
    let [meaning, fix] = [words.meaning, words.fix].map(|text| printable(text.to_bytes()));
    Outcome { output: diagnosis(&Error::new(options.code, meaning, fix)), failures: Vec::new() }
}

fn parse_code(text: &str) -> Result<CUresult, String> {
    let text = text.trim();
    let number = match text.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16),
        None => text.parse(),
    };
    if let Ok(number) = number {
        return Ok(CUresult(number));
    }
    let wanted = bare(text);
    let mut similar = Vec::new();
    for (code, name) in known_codes() {
        let name = name.to_string_lossy();
        if bare(&name) == wanted {
            return Ok(code);
        }
        if !wanted.is_empty() && bare(&name).contains(&wanted) {
            similar.push(name);
        }
    }
    Err(match similar[..] {
        [] => "it is neither a driver code's number nor its name".to_owned(),
        _ => format!("no driver code has that name; these contain it: {}", similar.join(", ")),
    })
}

/// A name without its case, its separators and the prefix that all of them share.
fn bare(name: &str) -> String {
    let letters = name.replace(['_', '-', ' '], "").to_lowercase();
    let rest = letters.strip_prefix("cuda").unwrap_or(&letters);
    rest.strip_prefix("error").unwrap_or(rest).to_owned()
}
