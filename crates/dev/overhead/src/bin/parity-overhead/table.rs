//! Prints the figures as a Markdown table.

use crate::measure::Sample;

/// A median, with the least and the greatest value.
pub(crate) struct Figure {
    pub(crate) median: f64,
    least: f64,
    pub(crate) greatest: f64,
}

impl Figure {
    /// There must be a value.
    pub(crate) fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let mut values = Vec::from_iter(values);
        values.sort_by(f64::total_cmp);
        let last = values.len() - 1;
        Self {
            median: values[last / 2].midpoint(values[last.div_ceil(2)]),
            least: values[0],
            greatest: values[last],
        }
    }

    pub(crate) fn time(samples: &[Sample]) -> Self {
        Self::of(samples.iter().map(|sample| sample.seconds))
    }

    pub(crate) fn memory(samples: &[Sample]) -> Self {
        Self::of(samples.iter().map(|sample| sample.megabytes))
    }

    pub(crate) fn as_time(&self) -> String {
        match self.median {
            ..0.1 => self.scaled(1000.0, 1, " ms"),
            _ => self.scaled(1.0, 2, " s"),
        }
    }

    pub(crate) fn scaled(&self, factor: f64, digits: usize, unit: &str) -> String {
        let [median, least, greatest] =
            [self.median, self.least, self.greatest].map(|n| n * factor);
        format!("{median:.digits$}{unit} ({least:.digits$} to {greatest:.digits$})")
    }
}

pub(crate) fn heading() {
    println!("| Work | Median (range) | Peak memory | Against |\n|---|---|---|---|");
}

pub(crate) fn row(work: &str, samples: &[Sample], against: &str) {
    let memory = format!("{:.1} MB", Figure::memory(samples).greatest);
    cells([work, &Figure::time(samples).as_time(), &memory, against]);
}

pub(crate) fn cells(cells: [&str; 4]) {
    println!("| {} |", cells.join(" | "));
}
