//! A wheel whose one script is the native program, so that no Python starts with it.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;

use crate::archive::{Archive, File, Format, sha256};
use crate::program::{Processor, Program, System};
use crate::release::{AUTHOR, DESCRIPTION, LICENSE, LICENSE_TEXT, NAME, Release, VERSION};

pub fn of<'a>(release: &Release, program: &'a Program) -> Archive<'a> {
    let (tag, about) = (format!("py3-none-{}", platform_tag(program)), format!("{NAME}-{VERSION}.dist-info"));
    let wheel = format!("Wheel-Version: 1.0\nGenerator: {NAME} {VERSION}\nRoot-Is-Purelib: false\nTag: {tag}\n");
    let mut files = vec![
        File::executable(&program.file_name(), &program.bytes).under(&format!("{NAME}-{VERSION}.data/scripts")),
        File::text("licenses/LICENSE", LICENSE_TEXT).under(&about),
        File::text("METADATA", metadata(release)).under(&about),
        File::text("WHEEL", wheel).under(&about),
    ];
    let record: String = files.iter().map(record_line).collect();
    files.push(File::text("RECORD", format!("{record}{about}/RECORD,,\n")).under(&about));
    Archive { name: format!("{NAME}-{VERSION}-{tag}.whl"), format: Format::Zip, files }
}

fn platform_tag(program: &Program) -> String {
    match (program.system, program.processor) {
        (System::Windows, Processor::X64) => "win_amd64".into(),
        (System::Windows, Processor::Arm64) => "win_arm64".into(),
        (System::Linux { glibc }, Processor::X64) => format!("manylinux_2_{glibc}_x86_64"),
        (System::Linux { glibc }, Processor::Arm64) => format!("manylinux_2_{glibc}_aarch64"),
    }
}

fn metadata(release: &Release) -> String {
    let source = release.repository.as_ref().map(|repository| format!("Project-URL: Source, {}\n", repository.url()));
    format!(
        "Metadata-Version: 2.4\nName: {NAME}\nVersion: {VERSION}\nSummary: {DESCRIPTION}\nAuthor: {AUTHOR}\n\
         License-Expression: {LICENSE}\nLicense-File: LICENSE\n{}Description-Content-Type: text/markdown\n\n{}",
        source.unwrap_or_default(),
        release.readme()
    )
}

fn record_line(file: &File) -> String {
    format!("{},sha256={},{}\n", file.path, BASE64_URL_SAFE_NO_PAD.encode(sha256(&file.bytes)), file.bytes.len())
}
