from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotate.access import is_researcher, user_of, with_site_role
from annotate.api.base import CONFIRMED, Endpoint, Sent
from annotate.confirming import gold_change
from annotate.items.slots import choose_judging
from annotate.models import Member, Role, Study
from annotate.studies import actions, people
from nomint.errors import InputError


class RoleField(serializers.ChoiceField):
    def __init__(self, **options: object) -> None:
        super().__init__([role.name.lower() for role in Role], **options)  # type: ignore[arg-type]

    def to_representation(self, value: int | str) -> str:
        return value if isinstance(value, str) else Role(value).name.lower()


class MeSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    username = serializers.CharField()
    is_researcher = serializers.BooleanField(help_text="May import corpora and make studies.")


class MemberSerializer(serializers.ModelSerializer):
    name = serializers.CharField()
    role = RoleField()

    class Meta:
        model = Member
        fields = [
            *("id", "study", "name", "role", "is_active", "is_judging", "practice"),
            *("label_count", "skip_count", "active_at", "practice_right", "practice_answered"),
        ]

    def to_representation(self, instance: Member) -> dict[str, object]:
        return super().to_representation(with_site_role(instance))


class NewInvitationSerializer(Sent):
    role = RoleField(default="judge")


class InvitationSerializer(Sent):
    link = serializers.CharField(max_length=500, help_text="It works once, for 14 days.")


class JudgingSerializer(Sent):
    is_judging = serializers.BooleanField()


class JudgeSerializer(MemberSerializer):
    effects = serializers.ListField(
        child=serializers.CharField(),
        help_text="What it did to the gold, since shared items wait for every judge.",
    )

    class Meta(MemberSerializer.Meta):
        fields = [*MemberSerializer.Meta.fields, "effects"]


class RoleSerializer(Sent):
    role = RoleField()


@extend_schema(tags=["People"])
class Me(Endpoint):
    @extend_schema("get_me", summary="Check a token", responses=MeSerializer)
    def get(self, request: Request) -> Response:
        """For anyone. Says whose token it is."""
        user = user_of(request)
        me = {"id": user.pk, "username": user.username, "is_researcher": is_researcher(user)}
        return Response(me)


@extend_schema(tags=["People"])
class Invitations(Endpoint):
    @extend_schema(
        "invite",
        summary="Make an invitation",
        request=NewInvitationSerializer,
        responses={201: InvitationSerializer},
    )
    def post(self, request: Request, study_id: int) -> Response:
        """For researchers. Only an admin can invite researchers and admins."""
        member = self.member(Role.RESEARCHER)
        role = Role[self.sent(NewInvitationSerializer)["role"].upper()]
        return Response({"link": people.invitation_link(request, member, role)}, 201)

    @extend_schema("withdraw_invitations", summary="Withdraw invitations", responses={204: None})
    def delete(self, request: Request, study_id: int) -> Response:
        """For researchers. All the unused ones that they could have made."""
        people.withdraw_invitations(self.member(Role.RESEARCHER))
        return Response(status=204)


@extend_schema(tags=["People"])
class Memberships(Endpoint):
    @extend_schema(
        "accept_invitation",
        summary="Accept an invitation",
        request=InvitationSerializer,
        responses={201: MemberSerializer},
    )
    def post(self, request: Request) -> Response:
        """For anyone. Someone who has no account yet opens the link in a browser instead."""
        token = self.sent(InvitationSerializer)["link"].rstrip("/").rpartition("/")[2]
        if not (invitation := people.find_invitation(token)):
            raise InputError("This link has been used, withdrawn or mistyped, or it has expired.")
        return Response(MemberSerializer(people.accept(invitation, user_of(request))).data, 201)


@extend_schema(tags=["People"])
class Members(Endpoint):
    @extend_schema("list_members", summary="List members", responses=MemberSerializer(many=True))
    def get(self, request: Request, study_id: int) -> Response:
        """For researchers."""
        members = self.member(Role.RESEARCHER).study.members
        return self.paged(MemberSerializer, members.exclude(user=None).select_related("user"))


@extend_schema(tags=["People"])
class Judging(Endpoint):
    @extend_schema(
        "choose_judging",
        summary="Start or stop judging",
        request=JudgingSerializer,
        responses=JudgeSerializer,
    )
    def put(self, request: Request, study_id: int) -> Response:
        """For researchers. While they judge, they see no labels of items still to come."""
        member = self.member(Role.RESEARCHER)
        # Scripts for 0.1.0 send this with no confirmation, so it tells afterwards.
        before = member.study.gold_count
        choose_judging(member, self.sent(JudgingSerializer)["is_judging"])
        change = gold_change(before, Study.objects.get(pk=study_id).gold_count)
        return Response(MemberSerializer(member).data | {"effects": [change] if change else []})


@extend_schema(tags=["People"])
class OneMember(Endpoint):
    @extend_schema(
        "change_role",
        summary="Change a role",
        request=RoleSerializer,
        parameters=CONFIRMED,
        responses=MemberSerializer,
    )
    def put(self, request: Request, study_id: int, member_id: int) -> Response:
        """For admins."""
        member = self.member(Role.ADMIN)
        person = actions.require_person(member, member_id)
        actions.change_role(
            request, member, person, Role[self.sent(RoleSerializer)["role"].upper()]
        )
        return Response(MemberSerializer(person).data)

    @extend_schema(
        "remove_member", summary="Remove a member", parameters=CONFIRMED, responses={204: None}
    )
    def delete(self, request: Request, study_id: int, member_id: int) -> Response:
        """For researchers. Their labels stay. Only an admin can remove researchers and admins."""
        member = self.member(Role.RESEARCHER)
        actions.remove_member(request, member, actions.require_person(member, member_id))
        return Response(status=204)


@extend_schema(tags=["People"])
class Admission(Endpoint):
    @extend_schema(
        "admit",
        summary="Let someone judge",
        request=None,
        parameters=CONFIRMED,
        responses=MemberSerializer,
    )
    def post(self, request: Request, study_id: int, member_id: int) -> Response:
        """For researchers. For a judge who has failed the practice."""
        person = actions.require_person(self.member(Role.RESEARCHER), member_id)
        actions.admit(request, person)
        return Response(MemberSerializer(person).data)
