//! The progress bar, which only a terminal gets.

use mcpline::json::Object;
use unicode_width::UnicodeWidthChar;

use super::listing::text_of;
use crate::terminal;

const CELLS: usize = 24;

/// Shows the parameters of a progress notification.
pub fn show(params: Object<'_>) {
    let columns = terminal_size::terminal_size_of(std::io::stderr()).map_or(80, |(it, _)| it.0);
    terminal::set_status(&line(params, usize::from(columns)));
}

pub fn clear() {
    terminal::set_status("");
}

/// A line that wrapped could not be drawn again, so it stays within `columns`.
fn line(params: Object<'_>, columns: usize) -> String {
    let [progress, total, message] = params.pick(["progress", "total", "message"]);
    let [progress, total] = [progress, total].map(|it| it.and_then(|it| it.read::<f64>().ok()));
    let progress = progress.unwrap_or(0.0);
    let measure = match total.filter(|&total| total > 0.0) {
        Some(total) => {
            let share = (progress / total).clamp(0.0, 1.0);
            let done = (share * CELLS as f64) as usize;
            format!("{}{} {:3.0}%", "█".repeat(done), "░".repeat(CELLS - done), share * 100.0)
        }
        None => format!("progress: {progress}"),
    };
    let mut used = 0;
    let fits = |character: &char| {
        used += character.width().unwrap_or(0);
        used < columns
    };
    let line = format!("{measure}  {}", terminal::escape(text_of(message).as_bytes()));
    line.trim_end().chars().take_while(fits).collect()
}

#[cfg(test)]
mod tests {
    use mcpline::json::Value;

    fn line(params: &str, columns: usize) -> String {
        super::line(Value::parse(params).unwrap().read().unwrap(), columns)
    }

    #[test]
    fn the_bar_never_overruns_its_total_or_the_terminal() {
        let params = r#"{"progress":9,"total":4,"message":"日本語\n"}"#;
        assert_eq!(line(params, 80), format!("{} 100%  日本語\\n", "█".repeat(24)));
        assert_eq!(line(params, 35), format!("{} 100%  日", "█".repeat(24)));
    }

    #[test]
    fn progress_without_a_total_is_a_count() {
        assert_eq!(line(r#"{"progress":2.5,"total":0}"#, 80), "progress: 2.5");
    }
}
