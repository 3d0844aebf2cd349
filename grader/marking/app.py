"""The app's addresses. Each request sees the results folder as it is on disk at that moment."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, cast, get_args

import flask
import jinja2
from flask import request
from flask.typing import ResponseReturnValue as Reply

from grader.errors import GraderError, UsageError
from grader.gradebook.marks import WHOLE, read_score
from grader.gradebook.marks_file import Conflict
from grader.gradebook.rubrics import Item, signed
from grader.grading.class_results import ClassResults
from grader.grading.soundness import messages_for_staff
from grader.kinds import manual
from grader.lms.spreadsheets import parse_number
from grader.marking.actions import Marker, item_fingerprint
from grader.marking.classroom import Classroom, Place
from grader.marking.publishing import Publisher
from grader.marking.queues import Whereabouts, flagged_queue, question_queue
from grader.marking.screen import Scope, Screen, View
from grader.reports import html
from grader.text import number, printable, shorten

_NAME_COOKIE = "grader-marker"
_LONGEST_COMMENT = 10_000


def create_app(graded: ClassResults, publisher: Publisher, prefix: str) -> flask.Flask:
    app, site = flask.Flask(__name__, static_url_path=f"{prefix}/static"), _Site(graded, publisher)
    for path, method, function in [
        ("", "GET", site.overview),
        ("name", "GET", site.ask_name),
        ("name", "POST", site.take_name),
        ("next", "GET", site.next_open),
        ("answer", "GET", site.answer),
        ("answer", "POST", site.act),
        ("list", "GET", site.answer_list),
        ("file", "GET", site.file),
        ("pages.css", "GET", site.style),
    ]:
        app.add_url_rule(f"{prefix}/{path}", view_func=function, methods=[method])
    for error in (GraderError, OSError):
        app.register_error_handler(error, site.failure)
    return app


class _Site:
    def __init__(self, graded: ClassResults, publisher: Publisher) -> None:
        self._graded, self._publisher, self._room = graded, publisher, Classroom(graded)
        self._markers: dict[str, Marker] = {}
        self._whereabouts = Whereabouts()
        loaders = [jinja2.PackageLoader("grader.marking"), jinja2.FileSystemLoader(html.TEMPLATES)]
        self._templates = html.environment().overlay(loader=jinja2.ChoiceLoader(loaders))

    def overview(self) -> Reply:
        with self._turn() as marker:
            self._whereabouts.leave(marker.name)
            room, graded = self._room, self._graded
            return self._render(
                "overview.html",
                progress={id: question_queue(room, id).progress() for id in graded.scheme.problems},
                by_hand=[id for id, spec in graded.assignment.specs.items() if isinstance(spec, manual.Spec)],
                flags=flagged_queue(room).progress(),
                others=self._whereabouts.others(marker.name),
                messages=[*messages_for_staff(graded), *filter(None, [self._publisher.trouble])],
            )

    def ask_name(self) -> Reply:
        return self._render("name.html")

    def take_name(self) -> Reply:
        response = flask.redirect("./", 303)
        name = shorten(" ".join(request.form["name"].split()), 60)
        response.set_cookie(_NAME_COOKIE, name, httponly=True, samesite="Lax")
        return response

    def answer(self) -> Reply:
        with self._turn() as marker:
            return self._show(marker, self._place(), _view())

    def next_open(self) -> Reply:
        """The next answer that waits for a marker, after the one in the address if there is one."""
        with self._turn() as marker:
            view, here = _view(), self._place() if "student" in request.args else None
            is_flags = view.flagged or self._problem() == WHOLE
            queue = flagged_queue(self._room) if is_flags else question_queue(self._room, self._problem())
            others = self._whereabouts.others(marker.name)
            if place := queue.next_open(here, set(others.values())):
                return self._show(marker, place, replace(view, scope="", whole=False))
            if not (here or queue.stops):
                return flask.redirect("./")
            done, of = queue.progress()
            if done == of:
                notice = "Nothing is left to do here. Press Q for the other questions."
            elif here and queue.is_open(here):
                notice = "This is the last answer that nobody else is on."
            else:
                notice = "Other markers are on all that is left."
            return self._show(marker, here or queue.stops[0][0], view, notice if here else "")

    def act(self) -> Reply:
        with self._turn() as marker:
            place, view = self._place(), _view()
            try:
                if request.form["do"] == "undo":
                    undone, notice = marker.undo()
                    place, view = undone, view if undone == place else replace(view, scope="")
                else:
                    notice = _act(marker, Screen(self._room, place, view, {}))
                status = 200
            except UsageError as error:
                notice, status = str(error), 409
            self._room.update()
            return self._show(marker, place, view, notice), status

    def answer_list(self) -> Reply:
        with self._turn():
            problem, item = self._problem(), request.args.get("item")
            if problem == WHOLE:
                flask.abort(404)
            stops = question_queue(self._room, problem).stops
            screen = Screen(self._room, stops[0][0], _view(), {})
            return self._render("list.html", screen=screen, stops=stops, item=item)

    def file(self) -> Reply:
        """Always as a download, since a student's file must never be a page of this app."""
        with self._turn():
            files = self._graded.files(self._place().student)
        position = request.args.get("at", -1, int)
        if not 0 <= position < len(files):
            flask.abort(404)
        name = sorted(files)[position]
        suffix = "".join(filter(str.isalnum, name.rpartition(".")[2].encode("ascii", "ignore").decode()))[:8]
        headers = {"Content-Disposition": f"attachment; filename=file{position + 1}.{suffix}"}
        return flask.Response(files[name], mimetype="application/octet-stream", headers=headers)

    def style(self) -> Reply:
        return flask.send_file(html.TEMPLATES / "style.css")

    def failure(self, error: Exception) -> Reply:
        return self._render("base.html", notice=str(error), failed=True), 503

    @contextlib.contextmanager
    def _turn(self) -> Iterator[Marker]:
        if not (name := _marker_name()):
            flask.abort(flask.redirect("name", 303))
        with self._graded.current():
            self._room.update()
            yield self._markers.setdefault(name, Marker(name, self._room))

    def _problem(self) -> str:
        problem = request.args.get("problem", WHOLE)
        if problem != WHOLE and problem not in self._graded.scheme.problems:
            raise UsageError(f"The course has no problem `{shorten(problem, 40)}` now.")
        return problem

    def _place(self) -> Place:
        if (student := self._room.by_handle.get(request.args["student"])) is None:
            raise UsageError("That student is no longer in the results.")
        return Place(student, self._problem())

    def _show(self, marker: Marker, place: Place, view: View, notice: str = "") -> str:
        self._whereabouts.note(marker.name, place)
        screen = Screen(self._room, place, view, self._whereabouts.others(marker.name))
        return self._render("answer.html", screen=screen, notice=notice, can_undo=bool(marker.steps))

    def _render(self, template: str, **values: Any) -> str:
        shared = {"room": self._room, "graded": self._graded, "marker": _marker_name(), "view": _view()}
        helpers = {"signed": signed, "item_fingerprint": item_fingerprint, "Place": Place}
        defaults = {"notice": "", "failed": False}
        return printable(self._templates.get_template(template).render(shared | helpers | defaults | values))


def _marker_name() -> str:
    return shorten(request.cookies.get(_NAME_COOKIE, "").strip(), 60)


def _view() -> View:
    scope = request.args.get("scope", "")
    on = {name: name in request.args for name in ("flagged", "names", "whole")}
    return View(**on, scope=cast(Scope, scope if scope in get_args(Scope) else ""))


def _act(marker: Marker, screen: Screen) -> str:
    form, shown = request.form, screen.place
    match form["do"]:
        case "change item":
            return marker.change_item(shown, form["item"], form["item_seen"], _typed_item(screen))
        case "remove item":
            return marker.change_item(shown, form["item"], form["item_seen"], None)
        case "start":
            return marker.set_start(shown, "full" if form["start"] == "full" else "zero")
        case "add item" if "give" not in form:
            return marker.add_item(shown, [], _typed_item(screen))
    places = screen.same_answer if form["do"] == "spread" else screen.reached
    if form["seen"] != screen.fingerprint(places):
        who = screen.mark.marker if screen.mark.marker not in ("", marker.name) else "somebody"
        raise Conflict(f"Not saved: {who} changed this meanwhile. This is how it stands now.")
    match form["do"]:
        case "item":
            return marker.toggle_item(shown, places, form["item"])
        case "add item":
            return marker.add_item(shown, places, _typed_item(screen))
        case "score":
            return marker.set_score(shown, places, _typed_score(screen))
        case "comment":
            return marker.set_comment(shown, places, _typed_text("comment"))
        case "accept":
            return marker.accept(shown, places)
        case "spread":
            return marker.spread(shown, places)
    raise UsageError("This page is from another version of the app. Load it again.")


def _typed_text(field: str) -> str:
    text = printable(request.form[field].replace("\r\n", "\n").strip())
    if len(text) > _LONGEST_COMMENT:
        raise UsageError(f"Not saved: a comment may have {_LONGEST_COMMENT:,} characters.")
    return text


def _typed_score(screen: Screen) -> float | None:
    typed = request.form["score"].strip()
    try:
        return read_score(typed, screen.points) if typed else None
    except ValueError as error:
        raise UsageError(f"Not saved: {error}") from None


def _typed_item(screen: Screen) -> Item:
    points, most = parse_number(request.form["points"].strip().replace("−", "-")), number(screen.points)
    if points is None or abs(points) > screen.points:
        raise UsageError(f"Not saved: the points must be a number from -{most} to {most}.")
    if not (comment := " ".join(_typed_text("comment").split())):
        raise UsageError("Not saved: an item needs a comment, which tells students what it is for.")
    return Item(points=round(points, 4), comment=comment)
