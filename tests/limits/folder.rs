//! Files, bitmaps and symbolic links.

use crate::{edge, limit, past, past_its_size, png_claiming, refuses, with};

#[test]
fn a_file_has_a_most_bytes() {
    past_its_size("Size of a source file", &with("a.png", ""), "a.png");
}

#[test]
fn a_picture_is_refused_by_its_header() {
    let side = past("Side of a bitmap", "a.png", |side| with("a.png", png_claiming(side, side)));
    assert_eq!(side * side, limit("Pixels of one"));
    edge("Side of a bitmap", "a.svg", |side| with("a.svg", deckle_tests::svg::svg(side as u32, 1, "")));
    let gif = with("a.svg", deckle_tests::svg::svg(8, 8, "<image href='b.gif'/>"));
    gif.file("b.gif", b"GIF89a\xff\xff\xff\xff\x80\0\0\0\0\0\0\0\0,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;");
    refuses(&gif, &["b.gif: is 65535 by 65535 pixels"]);
}

#[cfg(unix)]
mod symbolic_links {
    use std::os::unix::fs::symlink;

    use crate::{accepts, limit, refuses, with};

    #[test]
    fn a_loop_ends() {
        let project = with("a/b/notes.txt", "");
        symlink("../..", project.dir().join("a/b/up")).unwrap();
        symlink(".", project.dir().join("a/here")).unwrap();
        accepts(&project);
        symlink("two", project.dir().join("one")).unwrap();
        symlink("one", project.dir().join("two")).unwrap();
        refuses(&project, &["one: is a symbolic link that leads nowhere", "two: is a symbolic link"]);
    }

    #[test]
    fn folders_that_all_link_to_each_other_are_refused() {
        let project = with("notes.txt", "");
        for from in 0..16 {
            let folder = project.file(&format!("{from}/notes.txt"), "").dir().join(from.to_string());
            (0..16).for_each(|to| symlink(format!("../{to}"), folder.join(to.to_string())).unwrap());
        }
        refuses(&project, &[&format!("more than {} symbolic links", limit("Symbolic links")), "help: "]);
    }

    #[test]
    fn files_count_as_often_as_links_repeat_them() {
        let (project, most) = (with("notes.txt", ""), limit("Files and folders"));
        for index in 0..most.isqrt() {
            project.file(&format!("all/{index}"), "");
            symlink("all", project.dir().join(index.to_string())).unwrap();
        }
        refuses(&project, &[&format!("has more than {most} files")]);
    }
}
