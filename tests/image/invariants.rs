//! What must hold for any input at all. The seeded tests and the fuzz targets share these.

#[allow(dead_code, unused_imports, reason = "the command uses the rest")]
#[path = "../../src/bin/cudrv/core_dump/mod.rs"]
mod core_dump;

use std::path::Path;

use cudrv_sys::__internal::error::Error;
use cudrv_sys::__internal::image::host::DeviceCode;
use cudrv_sys::__internal::image::{Contents, Image, Kind, Target, names};
use cudrv_sys::__internal::signature::{Class, Param};

fn assert_printable(text: &str) {
    assert!(!text.contains(char::is_control), "{text:?}");
}

fn assert_readable(error: &Error) {
    assert_ne!(error.code.0, 0);
    // A fix may give two ways, on a line each.
    for text in error.fix.splitn(2, '\n').chain([&*error.cause]) {
        assert_printable(text);
        assert!((1..40_000).contains(&text.len()), "{} bytes", text.len());
    }
}

fn contents(image: &Image, sm: Option<u32>) -> Option<Contents> {
    let mut contents = image.contents(sm).inspect_err(assert_readable).ok()?;
    // Neither the line as its author wrote it nor what follows a fatbin is kept in a copy.
    contents.objection.as_ref().inspect(|objection| assert_readable(objection));
    contents.objection.iter_mut().for_each(|objection| objection.cause.clear());
    contents.complete = image.symbols(sm).ok()?.complete;
    for kernel in &contents.kernels {
        let in_order = |pair: &[Param]| pair[0].offset + pair[0].size <= pair[1].offset;
        assert!(kernel.params.windows(2).all(in_order), "{kernel:?}");
    }
    let _ = (contents.check_linked(cudrv_sys::CUDA_ERROR_NOT_FOUND, "input")).inspect_err(assert_readable);
    Some(contents)
}

/// Reads `bytes` in every way that the library does.
pub fn image(bytes: &[u8]) {
    let Ok(image) = Image::parse_file(bytes, "in\x1bput").inspect_err(assert_readable) else {
        return;
    };
    for (sm, cuda) in [(None, None), (Some(90), Some(12000)), (Some(120), Some(13000))] {
        let device = None;
        let _ = image.check(&Target { sm, cuda, device }).inspect_err(assert_readable);
    }
    image.ptx_line(Some(90), 3).inspect(|line| assert_printable(line));
    let on_sm_90 = contents(&image, Some(90));

    let Ok(for_driver) = image.driver_bytes().inspect_err(assert_readable) else {
        return;
    };
    match image.kind() {
        Kind::Ptx => {
            let (nul, text) = for_driver.split_last().unwrap();
            assert!(*nul == 0 && text.is_ascii() && !text.contains(&0));
            let again = Image::parse(&for_driver, "input").unwrap();
            assert_eq!(contents(&again, Some(90)), on_sm_90);
        }
        Kind::Fatbin => {
            contents(&image, None);
            let part = image.extract_within(Some(90), usize::MAX).unwrap();
            assert_eq!(contents(&Image::parse(&part, "input").unwrap(), Some(90)), on_sm_90);
        }
        Kind::Unknown => assert!(for_driver.contains(&0)),
        _ => {
            assert!(for_driver.starts_with(bytes) && for_driver[bytes.len()..].iter().all(|&byte| byte == 0))
        }
    }
}

/// Text in any encoding, and the same text after a sound header.
pub fn ptx(data: &[u8]) {
    image(data);
    image(&[b".version 8.0\n.target sm_80\n", data].concat());
}

/// ELF files, each marked as being for a GPU.
pub fn cubin(data: &[u8]) {
    let mut cubin = data.to_vec();
    if let Some(header) = cubin.first_chunk_mut::<20>() {
        header[..4].copy_from_slice(b"\x7fELF");
        header[18..].copy_from_slice(&190_u16.to_le_bytes());
    }
    image(&cubin);
}

/// Fatbins as they come, and other bytes as the entries of a sound container.
pub fn fatbin(data: &[u8]) {
    match data.split_at_checked(16) {
        Some(([0x50, 0xed, 0x55, 0xba, ..], _)) | None => image(data),
        Some((_, entries)) => {
            let size = (entries.len() as u64).to_le_bytes();
            image(&[b"\x50\xed\x55\xba\x01\0\x10\0", &size, entries].concat());
        }
    }
}

/// Reads all the device code in a file, as `cudrv scan` does.
pub fn host_file(path: &Path) {
    match DeviceCode::find(path) {
        Ok(Ok(code)) => {
            code.damage.iter().for_each(assert_readable);
            let pieces = || code.fatbins.iter().flatten();
            assert!(pieces().map(|piece| piece.stored_size()).sum::<u64>() <= path.metadata().unwrap().len());
            for piece in pieces().filter(|piece| !piece.code.is_opaque()) {
                let _ = piece.read(path, Some(90)).inspect_err(assert_readable);
            }
        }
        Ok(Err(other)) => assert_readable(&other.why),
        Err(error) => assert_readable(&error),
    }
}

/// Looks the first line of `text` up among the others.
pub fn names(text: &str) {
    let mut lines = text.lines();
    let wanted = lines.next().unwrap_or_default();
    let symbols: Vec<_> = lines.collect();
    match names::Index::new(&symbols).resolve(wanted, "kernel", "input") {
        Ok(index) => assert!(symbols[index] == wanted || !symbols.contains(&wanted)),
        Err(error) => {
            assert_readable(&error);
            assert!(!symbols.contains(&wanted));
        }
    }
    for symbol in symbols {
        assert_printable(&names::describe(symbol));
        let mut params = [8, 4].map(|size| Param { offset: 0, size, class: Class::Unknown, type_name: None });
        names::annotate(symbol, &mut params);
        assert_ne!(params[1].class, Class::Pointer);
    }
}

/// Reads a GPU core dump, and puts it into words. Gives whether it could be read.
pub fn dump(bytes: &[u8]) -> bool {
    let read = core_dump::reader::parse(std::io::Cursor::new(bytes), bytes.len() as u64, "input");
    let Ok(dump) = read.inspect_err(assert_readable) else {
        return false;
    };
    assert!(dump.fault.is_none() || dump.places.is_empty());
    let launches = dump.places.iter().map(|place| place.launch);
    assert!(
        launches.chain(dump.fault.iter().flat_map(|fault| fault.launch)).all(|at| at < dump.launches.len())
    );
    let found = dump.diagnosis();
    for text in [found.cause, found.fix] {
        text.split('\n').for_each(assert_printable);
        assert!(!text.is_empty() && text.lines().count() < 1000, "{text}");
    }
    true
}
