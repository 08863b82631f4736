"""Every view, in the order of the tabs."""

from playground.ui.course.exercise import ExerciseView
from playground.ui.editor.view import NetworkView
from playground.ui.panel import View
from playground.ui.views.activation import ActivationView
from playground.ui.views.boundary.view import Boundary
from playground.ui.views.confusion import ConfusionView
from playground.ui.views.curves.view import Curves
from playground.ui.views.damage import DamageView
from playground.ui.views.data import DataView
from playground.ui.views.detectors.view import DetectorsView
from playground.ui.views.drive.view import Drive
from playground.ui.views.experiments.view import Compare
from playground.ui.views.faces.view import Scan
from playground.ui.views.filters import FiltersView
from playground.ui.views.gradients import Gradients
from playground.ui.views.hidden.view import Hidden
from playground.ui.views.kohonen import MapView
from playground.ui.views.maps import MapsView
from playground.ui.views.matrix import MatrixView
from playground.ui.views.pad.view import Pad
from playground.ui.views.photos.dream import DreamView
from playground.ui.views.photos.naming import NamingView
from playground.ui.views.photos.style import StyleView
from playground.ui.views.sliding.view import SlidingView
from playground.ui.views.steps.table import TableView
from playground.ui.views.steps.view import Steps
from playground.ui.views.surface.view import Surface
from playground.ui.views.truth import TruthView

VIEWS: tuple[type[View], ...] = (
    NetworkView,
    ExerciseView,
    Drive,
    Scan,
    NamingView,
    DreamView,
    StyleView,
    Pad,
    Boundary,
    MapView,
    DetectorsView,
    SlidingView,
    Hidden,
    Surface,
    MapsView,
    FiltersView,
    TruthView,
    Steps,
    DataView,
    Curves,
    TableView,
    ConfusionView,
    DamageView,
    MatrixView,
    ActivationView,
    Compare,
    Gradients,
)
