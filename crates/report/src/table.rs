//! Aligns cells in columns.

use unicode_width::UnicodeWidthStr;

use crate::text::{pad, printable};

/// Lines of left-aligned columns, each ending in a newline. Cells are made [`printable`].
pub fn table(header: &[&str], rows: &[Vec<String>]) -> String {
    let header: Vec<_> = header.iter().map(|cell| printable(cell)).collect();
    let rows = rows
        .iter()
        .map(|row| row.iter().map(|cell| printable(cell)).collect());
    let rows: Vec<Vec<_>> = [header].into_iter().chain(rows).collect();
    let widths = widths(&rows);
    let lines = rows.iter().filter(|row| !row.is_empty()).map(|row| {
        let cells = row.iter().zip(&widths);
        let cells: Vec<_> = cells.map(|(cell, width)| pad(cell, *width)).collect();
        format!("{}\n", cells.join("  ").trim_end())
    });
    lines.collect()
}

/// The display width of each column's widest cell.
pub(crate) fn widths<T: AsRef<str>>(rows: &[Vec<T>]) -> Vec<usize> {
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let widest = |column| {
        let cells = rows.iter().filter_map(|row: &Vec<T>| row.get(column));
        cells.map(|cell: &T| cell.as_ref().width()).max()
    };
    (0..columns).filter_map(widest).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_align_by_display_width() {
        let rows = [vec!["日本語", "a\nb"], vec!["x"], vec!["y", "", "extra"]];
        let rows = rows.map(|row| row.into_iter().map(String::from).collect());
        assert_eq!(
            table(&["id", "about"], &rows),
            "id      about\n日本語  a\\nb\nx\ny              extra\n"
        );
    }
}
