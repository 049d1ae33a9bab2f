//! A content folder that lasts as long as one test.

use std::fs;
use std::path::{Path, PathBuf};

use deckle::{Build, Report};
use deckle_runtime::pixels::Decoder;
use deckle_runtime::{Blob, Sprite};
use image::RgbaImage;
use tempfile::TempDir;

/// The sample game's content folder.
pub fn sample_content() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../content")
}

/// A content folder with a few pixels of every kind of asset.
pub fn miniature() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("miniature")
}

pub struct Project(TempDir);

impl Default for Project {
    fn default() -> Self {
        Self::new()
    }
}

impl Project {
    pub fn new() -> Self {
        let project = Self(TempDir::new().unwrap());
        fs::create_dir(project.dir()).unwrap();
        project
    }

    /// The content folder.
    pub fn dir(&self) -> PathBuf {
        self.scratch("art")
    }

    /// Where the blob goes.
    pub fn output(&self) -> PathBuf {
        self.scratch("art.deckle")
    }

    /// A path beside the content folder.
    pub fn scratch(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn file(&self, path: &str, bytes: impl AsRef<[u8]>) -> &Self {
        let path = self.dir().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
        self
    }

    pub fn png(&self, path: &str, picture: &RgbaImage) -> &Self {
        self.file(path, crate::pictures::encode(picture.clone(), image::ImageFormat::Png))
    }

    /// Copies in all of a `folder`, to `path`.
    pub fn copy(&self, folder: &Path, path: impl AsRef<Path>) -> &Self {
        for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
            let path = path.as_ref().join(entry.file_name());
            match entry.path().is_dir() {
                true => self.copy(&entry.path(), path),
                false => self.file(path.to_str().unwrap(), fs::read(entry.path()).unwrap()),
            };
        }
        self
    }

    /// Copies in one of the sample game's rigs, without its skin folders. Its armature is `NAME/body`.
    pub fn sample_rig(&self, name: &str) -> &Self {
        for file in ["ske.json", "tex.json", "tex.png"].map(|end| format!("{name}_{end}")) {
            self.file(&file, fs::read(sample_content().join("rigs").join(&file)).unwrap());
        }
        self
    }

    /// Writes `deckle.toml`.
    pub fn config(&self, text: &str) -> &Self {
        self.file("deckle.toml", text)
    }

    pub fn remove(&self, path: &str) -> &Self {
        fs::remove_file(self.dir().join(path)).unwrap();
        self
    }

    pub fn builder(&self) -> Build<'static> {
        Build::new(self.dir(), self.output())
    }

    /// Builds on top of the last blob, and checks that the result verifies.
    #[track_caller]
    pub fn report(&self) -> Report {
        let report = self.builder().run().unwrap();
        let faults = deckle::tools::verify(&self.blob());
        assert!(faults.is_empty(), "{faults:?}");
        report
    }

    #[track_caller]
    pub fn build(&self) -> Blob {
        self.report();
        self.blob()
    }

    /// The blob as it stands, read into memory so that it can be rebuilt meanwhile.
    pub fn blob(&self) -> Blob {
        Blob::from_bytes(fs::read(self.output()).unwrap()).unwrap()
    }

    /// The messages of a build that must fail.
    #[track_caller]
    pub fn faults(&self) -> String {
        self.builder().run().expect_err("the build should fail").to_string()
    }

    /// Builds on top of the last blob, and checks that a clean build gives the same bytes.
    #[track_caller]
    pub fn rebuild_equals_clean(&self) -> Report {
        let report = self.report();
        let clean = self.scratch("clean.deckle");
        Build::new(self.dir(), &clean).clean(true).run().unwrap();
        assert!(
            fs::read(clean).unwrap() == self.blob().as_bytes(),
            "the incremental build differs from a clean one"
        );
        report
    }

    /// One tier of a sprite in the blob as it stands: untrimmed, with straight alpha.
    #[track_caller]
    pub fn picture(&self, name: &str, tier: usize) -> RgbaImage {
        let blob = self.blob();
        let sprite: Sprite = blob.require(name).unwrap();
        if sprite.tiers.is_empty() {
            return RgbaImage::new(sprite.size[0], sprite.size[1]);
        }
        let tier = &sprite.tiers[tier];
        RgbaImage::from_raw(tier.size[0], tier.size[1], Decoder::default().tier(&blob, tier).unwrap())
            .unwrap()
    }
}
