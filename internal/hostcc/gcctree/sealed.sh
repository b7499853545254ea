# shellcheck shell=sh
# The system's include directory holds its libc's headers, so it goes last wherever a build names it.
case " $* " in *" -m32 "* | *" -mx32 "* | */usr/include*)
  _cuenv_option='' _cuenv_bits=64 _cuenv_libc=yes
  for _cuenv_word; do
    shift
    case $_cuenv_option$_cuenv_word in
    -I | -isystem) _cuenv_option=$_cuenv_word && continue ;;
    -m32 | -mx32) _cuenv_bits=32 ;;
    -m64) _cuenv_bits=64 ;;
    -ffreestanding | -nostdinc | -nostdlib | -print-* | -dump*) _cuenv_libc=no ;;
    -I/usr/include* | -isystem/usr/include*)
      _cuenv_dir=/${_cuenv_word#*/}
      case ${_cuenv_dir%/} in /usr/include | /usr/include/*-linux-gnu) _cuenv_option=-idirafter _cuenv_word=$_cuenv_dir ;; esac
      ;;
    esac
    set -- "$@" ${_cuenv_option:+"$_cuenv_option"} "$_cuenv_word"
    _cuenv_option=''
  done
  set -- "$@" ${_cuenv_option:+"$_cuenv_option"}
  if [ "$_cuenv_bits $_cuenv_libc" = "32 yes" ]; then
    echo "cuenv: this gcc cannot build 32-bit programs: the old glibc that it builds against is 64-bit only" >&2
    echo "hint: build for 64 bits, by leaving out -m32 (in NVIDIA's makefiles, i386=1); or build in a container of an old 32-bit system" >&2
    exit 1
  fi
  ;;
esac
