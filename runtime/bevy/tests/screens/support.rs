//! A Bevy game without a window, the blobs that it plays, and the runtime's own pictures.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock, Mutex, Once};
use std::time::{Duration, Instant};

use bevy::app::{PluginsState, TerminalCtrlCHandlerPlugin};
use bevy::camera::RenderTarget;
use bevy::log::{LogPlugin, tracing_subscriber};
use bevy::picking::pointer::{Location, PointerAction, PointerId, PointerInput};
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::time::TimeUpdateStrategy;
use bevy::winit::WinitPlugin;
use deckle_bevy::prelude::*;
use deckle_runtime::Blob;
use deckle_runtime::render::{Draw, Options, Renderer};
use image::RgbaImage;

use crate::gpu::Gpu;
use crate::pictures::{noise, solid};

pub const SIZE: [u32; 2] = [320, 240];
pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];
pub const BLACK: [u8; 4] = [0, 0, 0, 255];
/// What a camera with no settings draws into.
pub const USUAL: Options = Options { sample_count: 4, ..Options::new(wgpu::TextureFormat::Rgba8UnormSrgb) };

/// Lasts between runs, so that blobs are built again only where they differ.
pub fn scratch() -> &'static Path {
    Path::new(env!("CARGO_TARGET_TMPDIR"))
}

pub fn build(content: &Path, blob: &Path) -> Blob {
    let compiler = std::env::var_os("DECKLE").expect("run these with `cargo xtask check-platforms bevy`");
    let output = Command::new(compiler).arg("build").arg(content).arg("--output").arg(blob).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Blob::from_bytes(std::fs::read(blob).unwrap()).unwrap()
}

/// Builds a blob of PNG files.
pub fn compile(blob: &Path, settings: &str, files: &[(&str, RgbaImage)]) -> Blob {
    let content = tempfile::Builder::new().prefix("art").tempdir().unwrap();
    std::fs::write(content.path().join("deckle.toml"), settings).unwrap();
    for (name, picture) in files {
        let path = content.path().join(format!("{name}.png"));
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        picture.save(path).unwrap();
    }
    build(content.path(), blob)
}

/// The sample game's art.
pub static SAMPLE: LazyLock<Blob> = LazyLock::new(|| {
    build(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../content"), &scratch().join("content.deckle"))
});

/// Squares of 40 pixels, and some noise.
pub static SQUARES: LazyLock<Blob> = LazyLock::new(|| {
    let [red, green, blue, veil] =
        [RED, GREEN, BLUE, [255, 255, 255, 128]].map(|colour| solid(40, 40, colour));
    let files = [
        ("sheet", noise(16, 8, 2)),
        ("red", red),
        ("green", green),
        ("blue", blue),
        ("veil", veil),
        ("noise", noise(40, 24, 1)),
    ];
    let sheet =
        "files = 'sheet.png'\ngrid = 8\nanimations.once = { frames = [0, 1], fps = 10, loop = false }";
    compile(&scratch().join("squares.deckle"), &format!("[[sprites]]\n{sheet}"), &files)
});

static LOG: Mutex<Vec<u8>> = Mutex::new(Vec::new());

/// The errors that any game has logged so far which have this word.
pub fn logged(word: &str) -> Vec<String> {
    let log = LOG.lock().unwrap();
    String::from_utf8_lossy(&log).lines().filter(|line| line.contains(word)).map(String::from).collect()
}

struct Logger;

impl std::io::Write for Logger {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        eprint!("{}", String::from_utf8_lossy(bytes));
        LOG.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// Its time stands still unless it is [moved on](Self::pass). It renders on a thread of its own, as games do.
#[derive(Deref, DerefMut)]
pub struct Game {
    #[deref]
    app: App,
    pub screen: Handle<Image>,
}

impl Game {
    /// A game with one camera, on black.
    pub fn new(blobs: &[&Blob]) -> (Self, Entity) {
        let mut game = Self::with(SIZE, scratch().into(), |_| {});
        for &blob in blobs {
            let handle = game.world_mut().add_asset(DeckleBlob::from(blob.clone()));
            game.world_mut().resource_mut::<DeckleBlobs>().push(handle);
        }
        let camera = game.spawn(Camera2d);
        (game, camera)
    }

    /// Each camera that is spawned draws on its screen.
    pub fn with([width, height]: [u32; 2], assets: PathBuf, build: impl FnOnce(&mut App)) -> Self {
        static START_LOG: Once = Once::new();
        let log = tracing_subscriber::fmt().with_max_level(bevy::log::Level::ERROR).with_ansi(false);
        START_LOG.call_once(|| log.with_writer(|| Logger).init());

        let plugins = DefaultPlugins
            .set(AssetPlugin { file_path: assets.display().to_string(), ..default() })
            .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
            .disable::<WinitPlugin>()
            .disable::<LogPlugin>()
            .disable::<TerminalCtrlCHandlerPlugin>();
        let mut app = App::new();
        app.add_plugins((plugins, DecklePlugin::default()))
            .insert_resource(ClearColor(Color::BLACK))
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
        let screen = app.world_mut().add_asset(Image::new_target_texture(width, height, USUAL.format, None));
        let target = RenderTarget::from(screen.clone());
        app.add_systems(
            PostUpdate,
            (move |mut targets: Query<&mut RenderTarget>| {
                for mut own in targets.iter_mut().filter(|own| matches!(**own, RenderTarget::Window(_))) {
                    *own = target.clone();
                }
            })
            .before(bevy::camera::CameraUpdateSystems),
        );
        build(&mut app);
        while app.plugins_state() == PluginsState::Adding {
            bevy::tasks::tick_global_task_pools_on_main_thread();
        }
        app.finish();
        app.cleanup();
        Self { app, screen }
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world_mut().spawn(bundle).id()
    }

    pub fn insert(&mut self, entity: Entity, bundle: impl Bundle) {
        self.world_mut().entity_mut(entity).insert(bundle);
    }

    pub fn get<C: Component<Mutability = bevy::ecs::component::Mutable>>(
        &mut self,
        entity: Entity,
    ) -> Mut<'_, C> {
        self.world_mut().get_mut(entity).unwrap()
    }

    /// Runs one frame that takes so long.
    pub fn pass(&mut self, milliseconds: u64) {
        for duration in [milliseconds, 0].map(Duration::from_millis) {
            self.insert_resource(TimeUpdateStrategy::ManualDuration(duration));
            self.update();
        }
    }

    #[track_caller]
    pub fn until(&mut self, mut is_done: impl FnMut(&mut Self) -> bool) {
        let start = Instant::now();
        while !is_done(self) {
            assert!(start.elapsed() < Duration::from_secs(120), "the game never settles");
            self.update();
            std::thread::sleep(Duration::from_millis(2));
        }
    }

    pub fn stats(&self) -> deckle_runtime::render::Stats {
        **self.world().resource::<DeckleStats>()
    }

    /// The screen, once the blobs and all art have loaded.
    #[track_caller]
    pub fn shot(&mut self) -> RgbaImage {
        self.update();
        self.until(|game| !game.world().resource::<DeckleLibrary>().is_loading());
        // Bevy takes a few frames over a new pipeline or material, and the figures are two frames old.
        (0..5).for_each(|_| self.update());
        self.until(|game| game.stats().waiting == 0);
        let taken = Arc::new(Mutex::new(None));
        let (keep, screenshot) = (taken.clone(), Screenshot::image(self.screen.clone()));
        self.world_mut().spawn(screenshot).observe(move |shot: On<ScreenshotCaptured>| {
            *keep.lock().unwrap() = Some(shot.image.clone().try_into_dynamic().unwrap().into_rgba8());
        });
        self.until(|_| taken.lock().unwrap().is_some());
        taken.lock().unwrap().take().unwrap()
    }

    /// Moves the mouse to a pixel of the screen, and lets the game answer.
    pub fn point(&mut self, pixel: [f32; 2]) {
        self.mouse(pixel, PointerAction::Move { delta: Vec2::ONE });
    }

    pub fn click(&mut self, pixel: [f32; 2]) {
        self.point(pixel);
        self.mouse(pixel, PointerAction::Press(PointerButton::Primary));
        self.mouse(pixel, PointerAction::Release(PointerButton::Primary));
    }

    fn mouse(&mut self, pixel: [f32; 2], action: PointerAction) {
        let target = RenderTarget::from(self.screen.clone()).normalize(None).unwrap();
        let location = Location { target, position: pixel.into() };
        self.world_mut().write_message(PointerInput::new(PointerId::Mouse, location, action));
        self.update();
    }
}

/// At a pixel of a screen of the usual [`SIZE`].
pub fn at(x: f32, y: f32, z: f32) -> Transform {
    Transform::from_xyz(x - SIZE[0] as f32 / 2.0, SIZE[1] as f32 / 2.0 - y, z)
}

/// What the runtime draws by itself, on black.
pub fn own(blob: &Blob, options: Options, draw: impl FnOnce(&mut Renderer)) -> RgbaImage {
    let mut renderer = Gpu::shared().renderer_with(blob, options);
    renderer.begin(SIZE);
    draw(&mut renderer);
    renderer.prepare_sharp().unwrap();
    Gpu::shared().picture(options, SIZE, wgpu::Color::BLACK, |pass| renderer.render(pass))
}

pub fn put(renderer: &mut Renderer, name: &str, draw: Draw) {
    let sprite = renderer.sprite(name).unwrap();
    renderer.draw(sprite, draw);
}

/// Matrices round differently on the two ways, which may move a few pixels of an edge.
#[track_caller]
pub fn assert_alike(name: &str, shot: &RgbaImage, own: &RgbaImage) {
    let differs = |a: [u8; 4], b: [u8; 4]| (0..4).any(|i| a[i].abs_diff(b[i]) > 2);
    let drawn = own.pixels().filter(|pixel| differs(pixel.0, BLACK)).count();
    let wrong = shot.pixels().zip(own.pixels()).filter(|(a, b)| differs(a.0, b.0)).count();
    let path = |side| scratch().join(format!("{name}.{side}.png"));
    shot.save(path("bevy")).and(own.save(path("runtime"))).unwrap();
    assert!(drawn >= 400, "{} is all but empty", path("runtime").display());
    assert!(wrong <= drawn / 2000, "{wrong} of {drawn} pixels differ in {}", path("*").display());
}
