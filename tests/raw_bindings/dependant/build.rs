use std::env::var;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    bindgen::builder()
        .header("second.h")
        .clang_arg(format!("-I{}", var("DEP_CUDRV_CUDA_INCLUDE")?))
        .allowlist_file(r".*second\.h")
        // The driver's types are left undefined here, and imported from cudrv-sys.
        .allowlist_recursively(false)
        .generate()?
        .write_to_file(format!("{}/second.rs", var("OUT_DIR")?))?;

    println!("cargo::rerun-if-changed=second.h");
    for key in ["CUDA_INCLUDE", "CUDA_VERSION", "INCLUDE"] {
        println!("cargo::rustc-env=SEEN_{key}={}", var(format!("DEP_CUDRV_{key}"))?);
    }
    Ok(())
}
