//! Command-line options.

use cudrv_sys::__internal::cutil::options::{Given, find};

use crate::assert_fails;

fn n(line: &str) -> Option<Given<'_>> {
    find(line.split(' ').map(str::as_bytes), b"n")
}

#[test]
fn the_last_exact_name_wins_wherever_it_stands() {
    for line in ["-n=5", "--n=5", "input.txt -n=5 output.txt", "-n=1 -n -n=+5 -N=2 -nn=3 ---n=4 n=6"] {
        assert_eq!(n(line).unwrap().number().unwrap(), Some(5), "{line}");
    }
    assert!(n("n -m=n - -- ").is_none());
}

#[test]
fn a_number_must_fill_its_value() {
    for value in ["5x", "0x10", "2.5", "99999999999", "-"] {
        assert_fails(n(&format!("-n={value}")).unwrap().number::<i32>(), &["-n", value]);
    }
    assert_fails(n("-n=1,5").unwrap().number::<f32>(), &["1,5"]);
    assert_eq!(n("-n=").unwrap().number().unwrap(), Some(0));
    assert_eq!(n("-n 5").unwrap().number::<i32>().unwrap(), None);
    assert_eq!(n("-n=.5e1").unwrap().number().unwrap(), Some(5.0f32));
    assert_eq!(n("-n=-1").unwrap().unsigned().unwrap(), Some(u32::MAX));
    assert_eq!(n("-n=3000000000").unwrap().unsigned().unwrap(), Some(3_000_000_000));
}

#[test]
fn text_and_lists() {
    assert_eq!(n("-n=a=b").unwrap().text(), b"a=b");
    assert_eq!(n("-n").unwrap().text(), b"FLAG");
    let list = |line| n(line).unwrap().list().map(|(items, bytes)| (items, bytes.collect::<Vec<_>>()));
    assert_eq!(list("-n=a,,b"), Some((3, b"a\0\0b".into())));
    assert_eq!(list("-n="), Some((0, vec![])));
    assert_eq!(list("-n"), None);
}
