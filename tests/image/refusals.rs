//! Each way in which an image fails to load, and the facts that its message holds.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::Command;

use cudrv_sys::__internal::error::{Result, describe};
use cudrv_sys::__internal::image::{Arch, Image, Kind, MAX_FILE_SIZE, Target, read_file};

use crate::tools::*;

fn check(bytes: &[u8], sm: u32, cuda: u32) -> Result<()> {
    Image::parse(bytes, "k.bin")?.check(&Target {
        sm: Some(sm),
        cuda: Some(cuda),
        device: Some("device 0 (Test GPU)".into()),
    })
}

fn header(version: &str, target: &str) -> Vec<u8> {
    format!(".version {version}\n.target {target}\n.address_size 64\n").into()
}

#[test]
fn a_path_that_cannot_be_read_is_given_in_full() {
    let full = std::env::current_dir().unwrap().join("absent.cubin");
    assert_says!(read_file("absent.cubin"), 301, "does not exist", full.display());
    assert_says!(read_file(scratch("")), 301, "a directory", scratch("").display());
    assert_says!(read_file(""), 301, "name is empty");
    assert_says!(read_file("a\x1b[2J\n"), 301, "a\\u{1b}[2J\\n");
    symlink("nowhere", scratch("link")).unwrap();
    assert_says!(read_file(scratch("link")), 301, "link to nowhere");
}

#[test]
fn a_forbidden_file_is_called_so() {
    let file = write("forbidden", "x");
    fs::set_permissions(&file, fs::Permissions::from_mode(0o200)).unwrap();
    // The superuser reads any ordinary file, but not one that the kernel makes write-only.
    let candidates = [&file, Path::new("/proc/sys/vm/drop_caches")];
    let denied = |path: &&Path| {
        fs::File::open(path).is_err_and(|why| why.kind() == std::io::ErrorKind::PermissionDenied)
    };
    match candidates.into_iter().find(denied) {
        Some(path) => assert_says!(read_file(path), 301, "permission", path.display()),
        None => skip("this user can read every file"),
    }
}

#[test]
fn endless_and_huge_files_are_not_read() {
    assert!(Command::new("mkfifo").arg(scratch("fifo")).status().unwrap().success());
    assert_says!(read_file(scratch("fifo")), 301, "pipe");
    assert_says!(read_file("/dev/zero"), 301, "device");
    let huge = tempfile::NamedTempFile::new_in(scratch("")).unwrap();
    huge.as_file().set_len(MAX_FILE_SIZE + 1).unwrap();
    assert_says!(read_file(huge.path()), 200, MAX_FILE_SIZE + 1, MAX_FILE_SIZE);
}

#[test]
fn other_files_are_named_with_the_way_to_a_module() {
    let object = read(make("host.o", "nvcc-13.0", "nvcc -dc -o", Some(&data("unlinked.cu"))));
    let utf16 = "\u{feff}__global__ void k() {}".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, what, way) in [
        (object, "host object", "nvcc -cubin"),
        (read("/bin/sh"), "host executable", "cuobjdump"),
        (read("/bin/sh"), "host executable", "cudrv scan"),
        ([&[b'a'; 40][..], b"\x7fELF"].concat(), "CuPy cache file", "tail -c +41"),
        ([&[b'0'; 40][..], b"\x93CUPYNE\0names\x7fELF"].concat(), "CuPy cache file", "tail -c +54"),
        (read(data("kernels.cu")), "source", "nvcc -cubin"),
        (utf16, "source", "nvcc -ptx"),
        (b"!<arch>\n/ 0".into(), "ar archive", "-fatbin"),
        (b"\x1f\x8b\x08\0".into(), "gzip", "gunzip"),
        ([&[b'k'][..], &[0; 256], b"ustar"].concat(), "tar archive", "unpack"),
        (b"version https://git-lfs.github.com/spec/v1\n".into(), "LFS pointer", "git lfs pull"),
        (b"architecture {sm_10}\nabiversion {1}\n".into(), "sm_1x text cubin", "rebuild"),
        (b".target sm_90\n.version 8.0\n".into(), "does not begin with .version", "first line"),
    ] {
        assert_says!(Image::parse(&bytes, "k.cubin"), 200, "k.cubin", what, way);
    }
}

#[test]
fn ptx_after_stray_bytes_is_recognised() {
    for stray in ["//\0\n", "\x1b[0m\n"] {
        assert_says!(
            check(&[stray.as_bytes(), &module("")].concat(), 90, 13000),
            200,
            "before .version",
            "NUL"
        );
    }
}

/// The bytes of a cubin that the driver can do without: its table of segments, and the zeros
/// that end its table of sections.
fn unread_tail(cubin: &[u8]) -> usize {
    usize::from(cubin[56]) * 56 + 7
}

#[test]
fn a_cubin_without_its_last_bytes_is_padded_for_the_driver() {
    let relocatable = make("unlinked.cubin", "nvcc-13.0", "ptxas -c -arch=sm_90 -o", Some(&ptx("unlinked")));
    for bytes in [read(cubin("90")), read(relocatable)] {
        for missing in [1, 7, unread_tail(&bytes)] {
            let short = &bytes[..bytes.len() - missing];
            assert_eq!(contents(short, None), contents(&bytes, None));
            let padded = [short, &vec![0; missing]].concat();
            assert_eq!(Image::parse(short, "k").unwrap().driver_bytes().unwrap(), padded);
        }
    }
}

#[test]
fn every_cut_of_a_binary_image_is_truncated() {
    assert_says!(Image::parse(b"", "k"), 200, "empty", "0 bytes", "compute_*");
    for file in [cubin("90"), fatbin("size", &["80", "90", "ptx"])] {
        let bytes = read(file);
        let spare = if bytes.starts_with(b"\x7fELF") { unread_tail(&bytes) } else { 0 };
        for size in 1..bytes.len() - spare {
            assert_says!(Image::parse(&bytes[..size], "k"), 200, "truncated", format!("has {size}"));
        }
        assert_says!(Image::parse(&bytes[..bytes.len() / 2], "k"), 200, bytes.len());
    }
}

#[test]
fn a_fatbin_whose_tail_was_never_written_is_damaged() {
    let mut bytes = read(fatbin("size", &["80", "90", "ptx"]));
    bytes[200..].fill(0);
    assert_says!(Image::parse(&bytes, "k"), 200, "damaged", "header of 0 bytes");
}

#[test]
fn code_for_other_gpus_is_listed_beside_the_gpu() {
    let gpu = "device 0 (Test GPU) is sm_90";
    assert_says!(check(&read(cubin("80")), 90, 13000), 209, "k.bin", "sm_80 only", gpu, "-arch=sm_90");
    assert_says!(check(&read(cubin("90a")), 100, 13000), 209, "sm_90a runs on sm_90 alone", "-arch=sm_100");
    assert_says!(check(&read(fatbin("none", &["80", "100f"])), 90, 13000), 209, "sm_80, sm_100f", gpu);
    assert_says!(check(&header("8.7", "sm_120"), 90, 13000), 218, ".target sm_120", gpu, "-arch=sm_90");
    assert_says!(check(b"\x50\xed\x55\xba\x01\0\x10\0\0\0\0\0\0\0\0\0", 90, 13000), 209, "no code");
    assert_says!(check(&container(8, 0, 0, b"IR"), 90, 13000), 209, "only LTO IR", "-dlto");
}

#[test]
fn code_runs_exactly_where_nvidia_says() {
    let gpus = [75, 80, 86, 90, 100, 103, 120];
    for (bytes, expected) in [
        (read(cubin("80")), &[80, 86][..]),
        (read(cubin("90a")), &[90]),
        (read(fatbin("none", &["80", "100f"])), &[80, 86, 100, 103]),
        (read(fatbin("none", &["90a", "100a"])), &[90, 100]),
        (header("8.0", "sm_86"), &[86, 90, 100, 103, 120]),
        (header("8.0", "sm_90a"), &[90]),
        (header("8.8", "sm_100f"), &[100, 103]),
        (header("1.4", "map_f64_to_f32, sm_10"), &gpus),
    ] {
        let runs: Vec<_> = gpus.into_iter().filter(|&sm| check(&bytes, sm, 13000).is_ok()).collect();
        assert_eq!(runs, expected);
    }
}

#[test]
fn a_newer_toolkit_is_named_with_the_driver_that_it_needs() {
    assert_says!(check(&header("9.5", "sm_80"), 90, 13000), 222, ".version 9.5", "CUDA 13.5", "CUDA 13.0");
    assert_says!(check(&header("8.7", "sm_80"), 90, 12060), 222, "CUDA 12.8", "r570", "CUDA 12.6");
    assert_says!(check(&header("10.0", "sm_80"), 90, 13000), 222, ".version 10.0");
    assert_says!(check(&read(fatbin("none", &["ptx"])), 90, 12090), 222, "CUDA 13.0", "r580");
    assert_says!(check(&read(cubin("90")), 90, 12090), 200, "made by CUDA 13.0", "r580");
    assert_says!(check(&container(2, 0x8000, 1, b"x"), 90, 12020), 200, "zstd", "CUDA 12.4");
    check(&header("8.5", "sm_80"), 90, 12060).unwrap();
    check(&header("10.0", "sm_80"), 90, 14000).unwrap();

    // Minor versions are compatible for machine code.
    let source = write("minor.ptx", module(".entry k() { ret; }"));
    let cubin = read(make("minor.cubin", "ptxas-12.9", "ptxas -arch=sm_90 -o", Some(&source)));
    check(&cubin, 90, 12000).unwrap();
    assert_says!(check(&cubin, 90, 11080), 200, "made by CUDA 12.9", "r525");
}

#[test]
fn thirty_two_bit_code_is_to_be_rebuilt() {
    let old =
        ".version 1.4\n.target sm_10\n// Target:ptx, ISA:sm_10, Endian:little, Pointer Size:32\n.entry k {}";
    for text in [".version 7.0\n.target sm_50\n.address_size 32", old] {
        assert_says!(Image::parse(text.as_bytes(), "k"), 218, "32-bit PTX", "rebuild");
    }
    let mut cubin = read(cubin("90"));
    cubin[4] = 1;
    assert_says!(Image::parse(&cubin, "k"), 200, "32-bit cubin", "rebuild");
}

#[test]
fn unresolved_externs_are_demangled() {
    let cubin = make("unlinked.cubin", "nvcc-13.0", "ptxas -c -arch=sm_90 -o", Some(&ptx("unlinked")));
    for (file, code) in [(ptx("unlinked"), 218), (cubin, 500)] {
        let bytes = read(file);
        let image = Image::parse(&bytes, "k").unwrap();
        let found = image.contents(None).unwrap();
        assert_eq!(found.unresolved, ["_Z6helperf", "outside"]);
        assert_says!(image.check_linked(&found, None), code, "helper(float)", "link");
    }
}

#[test]
fn only_externs_that_stop_a_kernel_are_refused() {
    let declarations =
        ".extern .func far(); .extern .global .u32 v; .visible .func near() { call far; ret; }";
    let read_v = ".reg .u32 r; ld.global.u32 r, [v]; st.global.u32 [v+4], r;";
    for (index, (body, needed)) in
        [("", &[][..]), ("call near;", &["far"]), (read_v, &["v"])].iter().enumerate()
    {
        let text = module(&format!("{declarations} .visible .entry k() {{ {body} ret; }}"));
        let source = write("externs.ptx", &text);
        let cubin =
            make(&format!("externs{index}.cubin"), "nvcc-13.0", "ptxas -c -arch=sm_90 -o", Some(&source));
        let found = contents(&read(cubin), None);
        assert_eq!(
            (&found.unresolved[..], &found.needed[..].join(" ")),
            (&["far".into(), "v".into()][..], &needed.join(" "))
        );
        // The JIT insists on every function that is called, and on no variable.
        assert_eq!(contents(&text, None).needed, ["far"]);
    }
}

#[test]
fn the_driver_does_not_fall_back_on_older_ptx() {
    write("newer.ptx", header("9.5", "sm_80"));
    write("older.ptx", header("7.0", "sm_75"));
    let entries = "--image3=kind=ptx,sm=80,file=newer.ptx --image3=kind=ptx,sm=75,file=older.ptx";
    let bytes = read(make("two.fatbin", "ptxas-13.5", &format!("fatbinary --64 {entries} --create"), None));
    assert_says!(check(&bytes, 90, 13000), 222, ".version 9.5");
    check(&bytes, 75, 13000).unwrap();
}

#[test]
fn what_a_newer_driver_may_know_is_not_refused() {
    let mut new_abi = read(cubin("80"));
    new_abi[8] = 9;
    let mut new_container = container(2, 0, 0, b"");
    new_container[4] = 2;
    for bytes in [new_abi, new_container, container(0x40, 0, 0, b"new kind"), b"\x7fTileIR\0\x0d".into()] {
        check(&bytes, 120, 13000).unwrap();
        let image = Image::parse(&bytes, "k").unwrap();
        assert!(image.driver_bytes().unwrap().starts_with(&bytes));
        assert!(!contents(&image.extract_within(Some(120), usize::MAX).unwrap(), Some(120)).complete);
    }

    let unknown = Image::parse(b"a format of the future", "k").unwrap();
    assert_eq!(unknown.kind(), Kind::Unknown);
    assert!(unknown.driver_bytes().unwrap().starts_with(b"a format of the future\0"));
    assert_says!(unknown.check(&Target::default()), 200, "not PTX, a cubin or a fatbin", "a format of");
}

#[test]
fn trailing_bytes_and_odd_addresses_do_no_harm() {
    for file in [cubin("90"), fatbin("none", &["80", "90", "ptx"])] {
        let bytes = read(file);
        let padded = [b"1", &bytes[..], b"trailing"].concat();
        assert_eq!(contents(&padded[1..], Some(90)), contents(&bytes, Some(90)));
        let image = Image::parse(&padded[1..], "k").unwrap();
        assert!(image.driver_bytes().unwrap().as_ptr().cast::<u64>().is_aligned());
    }
}

#[test]
fn a_fatbin_wrapper_passes_in_memory_but_not_from_a_file() {
    let wrapper = [0x1_4662_43b1_u64, 0x1000, 0].map(u64::to_le_bytes).concat();
    assert!(Image::parse(&wrapper, "k").unwrap().driver_bytes().unwrap().starts_with(&wrapper));
    assert_says!(Image::parse_file(&wrapper, "k"), 200, "wrapper", ".nv_fatbin");
}

#[test]
fn machine_code_and_families_stop_at_a_tegra() {
    let runs = |code: &str, is_cubin: bool| -> Vec<u32> {
        let arch: Arch = code.parse().unwrap();
        let runs = |&sm: &u32| if is_cubin { arch.cubin_runs_on(sm) } else { arch.ptx_runs_on(sm) };
        [70, 72, 75, 80, 86, 87, 89, 100, 101, 103, 110].into_iter().filter(runs).collect()
    };
    assert_eq!(runs("sm_70", true), [70, 75]);
    assert_eq!(runs("sm_80", true), [80, 86, 89]);
    assert_eq!(runs("sm_87", true), [87]);
    assert_eq!(runs("sm_87", false), [87, 89, 100, 101, 103, 110]);
    assert_eq!(runs("sm_100f", false), [100, 103]);
    assert_eq!(runs("sm_101f", false), [101, 110]);
    assert_says!(check(&read(cubin("80")), 87, 13000), 209, "Tegra", "-arch=sm_87");
}

#[test]
fn the_driver_is_never_led_past_the_bytes() {
    let size = |bytes: &[u8]| Image::parse(bytes, "k")?.driver_bytes().map(|bytes| bytes.len());
    let whole = read(cubin("90"));
    let mut other_machine = whole[..whole.len() - 1000].to_vec();
    other_machine[18] = 191;
    assert_eq!(size(&other_machine), Ok(whole.len()));
    assert!(size(b"x").unwrap() > 64);

    let cut_entry = container(2, 0, 0, &whole[..whole.len() - 1000]);
    assert_eq!(size(&cut_entry), Ok(cut_entry.len() + 1000));
    let unterminated = container(1, 0, 0, &module(""));
    assert_eq!(size(&unterminated), Ok(unterminated.len() + 1));
    let mut overlong = container(2, 0x8000, 1, b"x");
    overlong[32..36].fill(0xff);
    assert_says!(size(&overlong), 200, "truncated");
    let mut newer = container(2, 0, 0, b"payload");
    newer[4] = 2;
    assert_says!(size(&newer[..70]), 200, "truncated");
}

#[test]
fn a_file_that_is_being_rewritten_is_read_whole_or_refused() {
    let versions = [b'a', b'b'].map(|byte| vec![byte; 1 << 20]);
    let path = write("rewritten", &versions[0]);
    std::thread::scope(|scope| {
        let writer =
            scope.spawn(|| (0..200).for_each(|round| fs::write(&path, &versions[round % 2]).unwrap()));
        while !writer.is_finished() {
            match read_file(&path) {
                // The writer may have been caught between two of its calls.
                Ok(bytes) => assert!(versions.iter().any(|version| version.starts_with(&bytes))),
                refusal => assert_says!(refusal, 200, "still being written"),
            }
        }
    });
    assert_eq!(read_file(&path).unwrap(), versions[1]);
}

fn refusal(bytes: &[u8], sm: u32, log: &str) -> Result<()> {
    let (code, target) = (cudrv_sys::CUDA_ERROR_INVALID_PTX, Target { sm: Some(sm), ..Target::default() });
    Err(Image::parse(bytes, "k.ptx")?.explain_refusal(code, &target, log, describe(code).error(code)))
}

#[test]
fn a_refusal_names_libdevice_or_the_suffix() {
    let sqrt = module(".extern .func __nv_sqrtf(); .entry k() { call __nv_sqrtf; }");
    assert_says!(
        refusal(&sqrt, 90, "Unresolved extern function '__nv_sqrtf'"),
        218,
        "uses __nv_sqrtf",
        "libdevice.10.bc"
    );

    let wgmma = [header("8.0", "sm_90"), b".entry k() { wgmma.fence.sync.aligned; }".into()].concat();
    let log = "ptxas application ptx input, line 4; error   : Instruction 'wgmma.fence' not supported on .target 'sm_90'";
    assert_says!(refusal(&wgmma, 90, log), 218, ".target sm_90a", "4 | .entry k()");
    assert_says!(refusal(&wgmma, 90, ""), 218, ".target sm_90a", "line 4");
    assert_says!(refusal(&wgmma, 120, log), 218, "sm_120 does not have it");
    assert_says!(refusal(&module(""), 90, "line 1; error : something else"), 218, "fix what the log names");
}
