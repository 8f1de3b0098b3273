use std::env::var;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    bindgen::builder()
        .header("second.h")
        .clang_arg(format!("-I{}", var("DEP_CUDRV_CUDA_INCLUDE")?))
        .allowlist_file(r".*(second|cublas\w*)\.h")
        // What cuda.h declares is left undefined here, and imported from cudrv-sys.
        .clang_args(["-include", "cuda.h"])
        .blocklist_file(r".*[/\\]cuda\.h")
        .generate()?
        .write_to_file(format!("{}/second.rs", var("OUT_DIR")?))?;

    println!("cargo::rerun-if-changed=second.h");
    for key in ["CUDA_INCLUDE", "CUDA_VERSION", "INCLUDE", "CUDA_ROOT", "CUDA_LIB"] {
        println!("cargo::rustc-env=SEEN_{key}={}", var(format!("DEP_CUDRV_{key}"))?);
    }
    Ok(())
}
