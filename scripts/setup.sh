# shellcheck shell=bash
# The functions behind ./run. Progress goes to standard error, so that `./run exec` can be piped.

shopt -s extglob

# Checkouts may share .deps through a symbolic link: each folder in it is named after its inputs.
deps=$(realpath -m "${root:?}/.deps")
export CLEARWAY_PROFILE=${CLEARWAY_PROFILE:-release}
target=$(realpath -m "${CARGO_TARGET_DIR:-$root/target}")
programs=$target/${CLEARWAY_PROFILE/#dev/debug}
gazebo_version=8.10.0
firefox_version=157.0

fail() {
    echo "run: $*" >&2
    exit 2
}

digest() { sha256sum | cut -c -12; }

prepend() { export "$1=$2${!1:+:${!1}}"; }

# once FOLDER COMMAND…: fills FOLDER by running COMMAND, unless an earlier run finished doing so.
once() {
    [[ -e $1/.done ]] && return
    mkdir -p "$deps"
    (
        flock 9
        [[ -e $1/.done ]] && exit
        rm -rf "$1"
        mkdir "$1"
        "${@:2}" >&2
        touch "$1/.done"
    ) 9>"$deps/.lock"
}

# Unpacks the distribution's own package of a program that is missing, which needs no root.
need_program() {
    command -v "$1" >/dev/null && return
    command -v apt-get >/dev/null || fail "$1 is missing; install it with your package manager"
    once "$deps/$1" unpack_package "$1"
    prepend PATH "$deps/$1/usr/bin"
}

unpack_package() {
    echo "Installing $1"
    local apt=(apt-get -qq -o "Dir::State::Lists=$deps/apt" -o "Dir::Cache=$deps/apt" -o "APT::Sandbox::User=$(id -un)")
    local stamp=$deps/apt/updated
    mkdir -p "$deps/apt/partial"
    if [[ -z $(find "$stamp" -mmin -60 2>/dev/null) ]]; then
        "${apt[@]}" update
        touch "$stamp"
    fi
    cd "$deps/$1" || exit
    "${apt[@]}" download "$1"
    dpkg --extract ./*.deb .
}

pip_install() { "$venv/bin/pip" install --quiet --no-compile --require-hashes "${@/#/--requirement=}"; }

install_tools() {
    echo "Installing the build and test tools"
    # Debian's rclpy belongs to the system's Python, and so do the modules it imports.
    /usr/bin/python3 -m venv --system-site-packages "$venv"
    pip_install "$root/scripts/requirements/tools.txt"
}

install_ros() {
    echo "Installing ROS 2 Jazzy"
    python3 -m venv "$venv"
    pip_install "$root"/scripts/requirements/{ros,tools}.txt
    "$venv/bin/python" "$root/scripts/mend_wheels.py"
}

use_ros() {
    local sourced=${ROS_DISTRO:-} library
    if [[ $sourced == jazzy ]]; then
        venv=$deps/tools-$(digest <"$root/scripts/requirements/tools.txt")
        once "$venv" install_tools
    elif [[ -n $sourced ]]; then
        fail "ROS 2 $sourced is sourced, but Clearway needs Jazzy; source Jazzy, or use a shell without ROS"
    else
        need_program patchelf
        venv=$deps/ros-$(cat "$root"/scripts/requirements/*.txt | digest)
        once "$venv" install_ros
        export ROS_DISTRO=jazzy AMENT_PREFIX_PATH=$venv CMAKE_PREFIX_PATH=$venv
        for library in "$venv"/lib/python3*/site-packages/ros_*.libs "$venv/lib"; do
            prepend LD_LIBRARY_PATH "$library"
        done
    fi
    prepend PATH "$venv/bin"
    # This libclang has no headers of its own, so it borrows the C compiler's.
    LIBCLANG_PATH=$(echo "$venv"/lib/python3*/site-packages/clang/native)
    BINDGEN_EXTRA_CLANG_ARGS=$(printf -- '-isystem %q' "$(cc -print-file-name=include)")
    export LIBCLANG_PATH BINDGEN_EXTRA_CLANG_ARGS
}

has_package() {
    local prefixes prefix
    IFS=: read -ra prefixes <<<"$AMENT_PREFIX_PATH"
    for prefix in "${prefixes[@]}"; do
        [[ -e $prefix/share/ament_index/resource_index/packages/$1 ]] && return
    done
    return 1
}

# colcon_install PREFIX PACKAGE_FOLDER…
colcon_install() {
    colcon --log-base "$1/log" build --merge-install --install-base "$1" --build-base "$1/build" \
        --paths "${@:2}" --cmake-args -DBUILD_TESTING=OFF -DCLEARWAY_MESSAGES_ONLY=ON \
        "-DPython3_EXECUTABLE=$venv/bin/python" >"$1/output" 2>&1 || fail "colcon failed: $(tail -40 "$1/output")"
    rm -rf "${1:?}"/{build,log,output}
}

install_stand_ins() {
    echo "Building stand-ins for the message packages that are missing"
    colcon_install "$@"
}

install_own_messages() {
    echo "Building Clearway's messages"
    # From a copy, because CMake refuses to export headers that lie in the source tree, as .deps does.
    mkdir "$1/source"
    cp -r "$root"/@(CMakeLists.txt|package.xml|msg|srv) "$1/source"
    colcon_install "$1" "$1/source"
}

use_prefix() {
    prepend AMENT_PREFIX_PATH "$1"
    prepend CMAKE_PREFIX_PATH "$1"
    prepend LD_LIBRARY_PATH "$1/lib"
    prepend PYTHONPATH "$(echo "$1"/lib/python3*/site-packages)"
}

# messages_digest FOLDER…: changes with the types declared there, and with the ROS beneath them.
messages_digest() {
    { echo "$AMENT_PREFIX_PATH" && find "$@" -regex '.*\.\(msg\|srv\|action\)' | LC_ALL=C sort | xargs -d '\n' cat; } | digest
}

use_messages() {
    local folder missing=() stand_ins
    for folder in "$root"/scripts/stand-ins/*/; do
        has_package "$(basename "$folder")" || missing+=("$folder")
    done
    if ((${#missing[@]})); then
        stand_ins=$deps/stand-ins-$(messages_digest "${missing[@]}")
        once "$stand_ins" install_stand_ins "$stand_ins" "${missing[@]}"
        use_prefix "$stand_ins"
    fi
    # r2r misses edited messages, but notices that the prefix has a new name.
    package=$deps/clearway-$(messages_digest "$root"/@(msg|srv))
    once "$package" install_own_messages "$package"
    use_prefix "$package"
    IDL_PACKAGE_FILTER=$(paste -sd ';' "$root/scripts/message-packages.txt")
    export IDL_PACKAGE_FILTER
}

install_gazebo() {
    echo "Installing Gazebo Harmonic, which takes 3 GB"
    micromamba create --quiet --yes --prefix "$1/env" --override-channels --channel conda-forge "gz-sim8=$gazebo_version"
}

# build_stepper FOLDER GAZEBO. The flags are spelt out because pkg-config takes minutes over Abseil.
build_stepper() {
    echo "Building the program that steps Gazebo"
    local folder includes=(-isystem "$2/include")
    for folder in "$2"/include/gz/*/ "$2/include/eigen3"; do
        includes+=(-isystem "$folder")
    done
    c++ -std=c++17 -Wall -DNDEBUG "${includes[@]}" "$root/scripts/sim/gazebo.cc" -o "$1/gazebo" -L "$2/lib" \
        -Wl,--disable-new-dtags,--copy-dt-needed-entries,-rpath,"$2/lib" -lgz-sim8 -lgz-transport13 -lgz-msgs10
}

# Sets CLEARWAY_GAZEBO and CLEARWAY_STEPPER, unless Gazebo is missing and there is no way to install it.
use_gazebo() {
    local gazebo=$deps/gazebo-$gazebo_version stepper
    if [[ ! -e $gazebo/.done ]] && ! command -v micromamba >/dev/null; then
        echo "run: GAZEBO IS MISSING. Put micromamba on the PATH and run ./run setup; see docs/simulation.md" >&2
        return
    fi
    once "$gazebo" install_gazebo "$gazebo"
    stepper=$deps/stepper-$gazebo_version-$(digest <"$root/scripts/sim/gazebo.cc")
    once "$stepper" build_stepper "$stepper" "$gazebo/env"
    export CLEARWAY_GAZEBO=$gazebo/env CLEARWAY_STEPPER=$stepper/gazebo
}

install_browser() {
    echo "Installing Firefox, to test the site check's page"
    micromamba create --quiet --yes --prefix "$1/env" --override-channels --channel conda-forge \
        "firefox=$firefox_version" geckodriver gtk3 alsa-lib dbus
}

# Sets CLEARWAY_BROWSER, unless Firefox is missing and there is no way to install it.
use_browser() {
    local browser=$deps/firefox-$firefox_version
    [[ -e $browser/.done ]] || command -v micromamba >/dev/null || return 0
    once "$browser" install_browser "$browser"
    export CLEARWAY_BROWSER=$browser/env
}

# Installs what is missing, and puts it on this shell's paths.
prepare() {
    local program
    for program in cargo c++ make python3; do
        command -v "$program" >/dev/null || fail "$program is missing; docs/ros.md lists what ./run needs"
    done
    if [[ -z ${CLEARWAY_PACKAGE:-} ]]; then
        need_program shellcheck
        use_ros
        use_messages
        export CLEARWAY_PACKAGE=$package
    fi
    prepend PATH "$programs"
}

# Builds the programs, and links them and their files to where `ros2 launch` looks.
build() {
    local cargo=(--locked --manifest-path "$root/Cargo.toml")
    [[ -e $programs/planner ]] || echo "Building Clearway; the first time takes several minutes" >&2
    cargo fetch --quiet "${cargo[@]}"
    cargo build --quiet "${cargo[@]}" --profile "$CLEARWAY_PROFILE" --features ros
    mkdir -p "$CLEARWAY_PACKAGE/lib/clearway"
    ln -sft "$CLEARWAY_PACKAGE/lib/clearway" "$programs"/{clearway,planner,follower}
    # Each launch file is linked itself: `ros2 launch` does not look into a linked folder.
    ln -sft "$CLEARWAY_PACKAGE/share/clearway" "$root"/{config,maps} "$root"/launch/*.launch.py
}

# Packs the last commit and its crates. Cargo finds them by the archive's .cargo/config.toml.
write_archive() {
    local name folder=$target/archive
    name=clearway-$(sed -n 's/^version = "\(.*\)"/\1/p' "$root/Cargo.toml")
    rm -rf "$folder"
    mkdir -p "$folder/$name/.cargo"
    git -C "$root" archive HEAD | tar -xC "$folder/$name"
    (cd "$folder/$name" && cargo vendor --locked --quiet)
    cat >"$folder/$name/.cargo/config.toml" <<'END'
source.crates-io.replace-with = "vendored"
source.vendored.directory = "vendor"
net.offline = true
END
    tar -czf "$target/$name.tar.gz" -C "$folder" "$name"
    rm -rf "$folder"
    echo "$target/$name.tar.gz"
}
