//! The faults that only an edit can fix. The manual's table is generated from the same file.

/// Each row is: match, symptom, cause, edit. A match has alternatives between ` | `. An alternative has
/// parts between ` ... `, which one line of the compiler's output must all contain.
const TABLE: &str = include_str!("edits.tsv");

fn rows() -> impl Iterator<Item = [&'static str; 4]> {
    TABLE.lines().skip(1).filter_map(|line| line.split('\t').collect::<Vec<_>>().try_into().ok())
}

fn matches(pattern: &str, line: &str) -> bool {
    !pattern.is_empty()
        && pattern.split(" | ").any(|choice| choice.split(" ... ").all(|part| line.contains(part)))
}

/// The cause and the edit for each known fault in the output of a failed compile or link.
pub fn advice(errors: &str) -> Vec<String> {
    let lines = || errors.lines().filter(|line| !line.contains("warning"));
    let advise = |[pattern, _, cause, edit]: [&str; 4]| {
        let line = lines().find(|line| matches(pattern, line))?.trim();
        Some(format!("this needs an edit: {line}\n  cause: {cause}\n  edit:  {edit}"))
    };
    rows().filter_map(advise).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_has_four_columns() {
        assert_eq!(rows().count(), TABLE.lines().count() - 1);
    }

    #[test]
    fn errors_get_their_edit_and_warnings_get_none() {
        let advice = advice("a.cu(3): error: identifier \"cudaSetupArgument\" is undefined\n");
        assert!(advice.len() == 1 && advice[0].contains("a.cu(3)") && advice[0].contains("cudaLaunchKernel"));
        assert!(super::advice("a.cpp:3: warning: cast from 'int*' to 'int' loses precision").is_empty());
        assert!(super::advice("a.cu(3): error: identifier \"typo\" is undefined").is_empty());
    }

    #[test]
    fn removed_routines_get_their_successor() {
        for (error, successor) in [
            ("a.cu(1): error: identifier \"cublasCreate_v2\" is undefined in device code", "cuBLASDx"),
            ("a.cpp:1:5: error: 'nppiFilterBox_8u_C1R' was not declared in this scope", "_Ctx"),
            ("a.cpp:1:5: error: 'cusparseScsrmv' was not declared in this scope", "cusparseSpMV"),
        ] {
            assert!(advice(error).concat().contains(successor), "{error}");
        }
    }

    /// `make regenerate` rewrites the table.
    #[test]
    fn the_manuals_table_has_not_drifted() {
        const HEAD: &str = "| symptom | cause | edit |\n| --- | --- | --- |\n";
        let file = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/port.md");
        let page = std::fs::read_to_string(file).unwrap();
        let (before, after) = page.split_once(HEAD).unwrap();
        let rest: String = after.split_inclusive('\n').skip_while(|line| line.starts_with('|')).collect();
        let table: String =
            rows().map(|[_, symptom, cause, edit]| format!("| {symptom} | {cause} | {edit} |\n")).collect();
        let current = format!("{before}{HEAD}{table}{rest}");
        match std::env::var_os("CUDRV_REGENERATE").filter(|value| value == "1") {
            Some(_) => std::fs::write(file, current).unwrap(),
            None => assert!(page == current, "run make regenerate"),
        }
    }
}
