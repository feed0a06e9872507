//! Files in a zip or a gzipped tar. The same files always give the same bytes.

use std::borrow::Cow;
use std::io::{Cursor, Write};

use anyhow::Result;
use clap::ValueEnum;
use flate2::write::GzEncoder;
use serde_json::Value;
use sha2::{Digest, Sha256};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

/// 1 January 1980, which is also a zip's default. Some tools take 0 for no time at all.
const MODIFIED: u64 = 315_532_800;

pub struct Archive<'a> {
    pub name: String,
    pub format: Format,
    pub files: Vec<File<'a>>,
}

#[derive(Clone, Copy)]
pub enum Format {
    Zip,
    Tar,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Compression {
    None,
    Best,
}

#[derive(Clone)]
pub struct File<'a> {
    pub path: String,
    pub bytes: Cow<'a, [u8]>,
    mode: u32,
}

impl<'a> File<'a> {
    pub fn text(path: &str, text: impl Into<String>) -> Self {
        Self { path: path.into(), bytes: text.into().into_bytes().into(), mode: 0o644 }
    }

    pub fn json(path: &str, value: &Value) -> Self {
        Self::text(path, format!("{value:#}\n"))
    }

    pub fn executable(path: &str, bytes: &'a [u8]) -> Self {
        Self { path: path.into(), bytes: bytes.into(), mode: 0o755 }
    }

    pub fn under(self, folder: &str) -> Self {
        Self { path: format!("{folder}/{}", self.path), ..self }
    }
}

impl Archive<'_> {
    pub fn bytes(&self, compression: Compression) -> Result<Vec<u8>> {
        let (method, level) = match compression {
            Compression::None => (CompressionMethod::Stored, flate2::Compression::none()),
            Compression::Best => (CompressionMethod::Deflated, flate2::Compression::best()),
        };
        match self.format {
            Format::Zip => self.zip(method),
            Format::Tar => self.tar(level),
        }
    }

    fn zip(&self, method: CompressionMethod) -> Result<Vec<u8>> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for file in &self.files {
            let options = SimpleFileOptions::DEFAULT.compression_method(method).unix_permissions(file.mode);
            zip.start_file(&file.path, options)?;
            zip.write_all(&file.bytes)?;
        }
        Ok(zip.finish()?.into_inner())
    }

    fn tar(&self, level: flate2::Compression) -> Result<Vec<u8>> {
        let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), level));
        for file in &self.files {
            let mut header = tar::Header::new_ustar();
            header.set_size(file.bytes.len() as u64);
            header.set_mode(file.mode);
            header.set_mtime(MODIFIED);
            header.set_uid(0);
            header.set_gid(0);
            tar.append_data(&mut header, &file.path, &*file.bytes)?;
        }
        Ok(tar.into_inner()?.finish()?)
    }
}

pub fn sha256(bytes: &[u8]) -> [u8; 32] {
    Sha256::digest(bytes).into()
}

pub fn sha256_hex(bytes: &[u8]) -> String {
    sha256(bytes).map(|byte| format!("{byte:02x}")).concat()
}

#[cfg(test)]
mod tests {
    use std::io::read_to_string;

    use super::*;

    #[test]
    fn a_compressed_program_comes_out_whole_and_executable() {
        let content = "program ".repeat(2000);
        let packed = |format| {
            let files = vec![File::executable("run", content.as_bytes()).under("folder")];
            let bytes = Archive { name: String::new(), format, files }.bytes(Compression::Best).unwrap();
            assert!(bytes.len() < content.len() / 10);
            Cursor::new(bytes)
        };
        let mut zip = zip::ZipArchive::new(packed(Format::Zip)).unwrap();
        let file = zip.by_name("folder/run").unwrap();
        assert_eq!((file.unix_mode(), read_to_string(file).unwrap()), (Some(0o100_755), content.clone()));

        let mut tar = tar::Archive::new(flate2::read::GzDecoder::new(packed(Format::Tar)));
        let file = tar.entries().unwrap().next().unwrap().unwrap();
        assert_eq!((file.header().mode().unwrap(), read_to_string(file).unwrap()), (0o755, content));
    }
}
